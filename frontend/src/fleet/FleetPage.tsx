import { useQuery } from "@tanstack/react-query";
import { Microscope } from "lucide-react";
import { Link } from "wouter";
import { nameOf } from "../models/queries";
import { Section } from "../models/Section";
import { Table } from "../models/Table";
import { AssayTitle } from "../slides/AssayTitle";
import { ButtonLink } from "../ui/Button";
import { ErrorNotice } from "../ui/Form";
import { count, formatTime } from "../ui/format";
import { Page } from "../ui/Page";
import { Placeholder, Unloaded } from "../ui/Placeholder";
import styles from "./Fleet.module.css";
import {
  type FleetMicroscope,
  fleetQuery,
  rollbacksQuery,
  type Trend,
  trendsQuery,
} from "./queries";
import { RunningModel } from "./RunningModel";
import { isInUse } from "./states";
import { Sparklines } from "./Trends";
import { Contact, Vitals } from "./Vitals";

export function FleetPage() {
  const [fleet, trends] = [useQuery(fleetQuery), useQuery(trendsQuery)];
  if (!fleet.data) return <Unloaded what="the fleet" query={fleet} />;

  const rows = fleet.data.map((microscope) => {
    const own = trends.data?.filter((trend) => trend.microscope === microscope.id);
    const isBehind = microscope.assays
      .filter(isInUse)
      .some(({ state }) => ["waiting", "refused"].includes(state));
    return { microscope, own, isBehind, isDrifting: own?.some((trend) => trend.has_drifted) };
  });
  const tally = [
    count(rows.length, "microscope"),
    `${rows.filter((row) => row.microscope.is_online).length} online`,
    `${rows.filter((row) => row.isBehind).length} not on the wanted model`,
    trends.data && `${rows.filter((row) => row.isDrifting).length} drifting`,
  ];
  return (
    <Page title="Fleet" actions={<p className="muted">{tally.filter(Boolean).join(" · ")}</p>}>
      <ErrorNotice error={fleet.error ?? trends.error} />
      {rows.length ? (
        <ul className={styles.fleet} aria-label="Microscopes">
          {rows.map(({ microscope, own }) => (
            <Row key={microscope.id} microscope={microscope} trends={own} />
          ))}
        </ul>
      ) : (
        <Placeholder
          icon={Microscope}
          title="Your sites have no microscope"
          action={<ButtonLink href="/microscopes">Microscopes</ButtonLink>}
        >
          Once one is enrolled, its model, backlog and trends appear here.
        </Placeholder>
      )}
      <Rollbacks />
    </Page>
  );
}

function Row({ microscope, trends }: { microscope: FleetMicroscope; trends?: Trend[] }) {
  // Every microscope has every assay's starter, which says little once it has a model of its own.
  const notable = microscope.assays.filter(
    (own) => !own.wanted.is_starter || !own.live.is_starter || own.passed_over,
  );
  return (
    <li className="card" aria-label={microscope.name}>
      <div className="stack tight">
        <h2 className="row">
          <Link href={`/fleet/${microscope.id}`}>{microscope.name}</Link>
          <small>{microscope.site_name}</small>
          <Contact microscope={microscope} />
        </h2>
        <Vitals microscope={microscope} />
      </div>
      <div className="stack tight">
        {(notable.length ? notable : microscope.assays.filter(isInUse)).map((own) => (
          <div key={own.assay}>
            <small>
              <AssayTitle name={own.assay} />
            </small>
            <RunningModel own={own} />
          </div>
        ))}
      </div>
      {trends && <Sparklines trends={trends} />}
    </li>
  );
}

function Rollbacks() {
  const rollbacks = useQuery(rollbacksQuery).data?.results;
  if (!rollbacks?.length) return null;
  return (
    <Section title="Roll-backs">
      <Table label="List of roll-backs" columns={["Withdrawn model", "When", "By"]}>
        {rollbacks.map(({ id, model, created_at, created_by }) => (
          <tr key={id}>
            <th scope="row">
              <Link href={`/fleet/rollbacks/${id}`}>{nameOf(model)}</Link>
            </th>
            <td>{formatTime(created_at)}</td>
            <td>{created_by}</td>
          </tr>
        ))}
      </Table>
    </Section>
  );
}
