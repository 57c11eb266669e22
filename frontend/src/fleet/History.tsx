import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { Section } from "../models/Section";
import { Table } from "../models/Table";
import { AssayTitle } from "../slides/AssayTitle";
import { ErrorNotice, Input } from "../ui/Form";
import { formatTime, heading } from "../ui/format";
import styles from "./Fleet.module.css";
import { historyQuery, microscopeQuery } from "./queries";
import { ModelLink } from "./RunningModel";
import { isInUse } from "./states";

export function History({ id }: { id: string }) {
  const [localTime, setLocalTime] = useState("");
  const events = useQuery(historyQuery(id));
  const at = new Date(localTime).toJSON() as string | null;
  return (
    <Section title="History">
      <div className={styles.moment}>
        <Input
          label="Which model was live on"
          type="datetime-local"
          value={localTime}
          onChange={({ target }) => setLocalTime(target.value)}
        />
      </div>
      {at && <LiveThen id={id} at={at} />}
      <ErrorNotice error={events.error} />
      {events.data?.length ? (
        <Table label="Events" columns={["When", "What", "Model", "By", "Note"]}>
          {events.data.map((event, index) => (
            <tr key={index}>
              <td>{formatTime(event.at)}</td>
              <td>{heading(event.kind)}</td>
              <td>
                <ModelLink model={event.model} />
              </td>
              <td>{event.by || "Its agent"}</td>
              <td className="muted">{event.note}</td>
            </tr>
          ))}
        </Table>
      ) : (
        <p className="muted">Nothing has been deployed to it, so it has the starter models.</p>
      )}
    </Section>
  );
}

function LiveThen({ id, at }: { id: string; at: string }) {
  const { data, error } = useQuery(microscopeQuery(id, at));
  if (!data) return <ErrorNotice error={error} />;
  return (
    <ul className="plain-list" aria-label="Live then">
      {data.assays.filter(isInUse).map(({ assay, live, wanted, running }) => (
        <li key={assay}>
          <AssayTitle name={assay} />: <ModelLink model={live} />{" "}
          <small>
            {running ? "as its agent acknowledged" : "as deployed; no agent had acknowledged one"}
            {live.id !== wanted.id && `, while version ${wanted.version} was wanted`}
          </small>
        </li>
      ))}
    </ul>
  );
}
