import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Clock, MapPin, Signature } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import { Section } from "../models/Section";
import { Table } from "../models/Table";
import { Button } from "../ui/Button";
import { count, formatTime } from "../ui/format";
import { Page } from "../ui/Page";
import { Unloaded } from "../ui/Placeholder";
import { Badge, Notice } from "../ui/Status";
import { fleetQuery, rollbackQuery, touchedQuery } from "./queries";
import { ModelLink } from "./RunningModel";

export function RollbackPage({ id }: { id: string }) {
  const query = useQuery(rollbackQuery(id));
  const fleet = useQuery(fleetQuery).data ?? [];
  const rollback = query.data;
  if (!rollback) return <Unloaded what="the roll-back" query={query} />;

  const { model, reason, created_at, created_by } = rollback;
  const behind = fleet.filter(({ assays }) =>
    assays.some(({ running, wanted }) => running?.id === model.id && wanted.id !== model.id),
  );
  const wanting = fleet.filter(({ assays }) => assays.some(({ wanted }) => wanted.id === model.id));
  return (
    <Page title={`Rolled back ${model.title}`} width="narrow">
      <p className="muted">
        <ModelLink model={model} /> was withdrawn {formatTime(created_at)} by {created_by}. Each
        place returns to the model that it had before. {reason}
      </p>
      {wanting.length > 0 && (
        <Notice
          tone="caution"
          icon={MapPin}
          title={`Still deployed to: ${wanting.map(({ name }) => name).join(", ")}`}
        >
          A deployment that this roll-back did not withdraw gives it to them. Only an admin of the
          installation can withdraw the default of every site.
        </Notice>
      )}
      {behind.length > 0 && (
        <Notice
          tone="caution"
          icon={Clock}
          title={`Still running it: ${behind.map(({ name }) => name).join(", ")}`}
        >
          A microscope switches once it is online and has finished its open slide. Results that it
          makes until then will join the list below.
        </Notice>
      )}
      <TouchedReports id={id} />
    </Page>
  );
}

function TouchedReports({ id }: { id: string }) {
  const [page, setPage] = useState(1);
  const query = useQuery({ ...touchedQuery(id, page), placeholderData: keepPreviousData });
  if (!query.data) return <Unloaded what="the reports" query={query} />;

  const { count: total, results, next, previous } = query.data;
  return (
    <Section title="Reports that it touched" aside={<small>{count(total, "report")}</small>}>
      <p className="muted">
        {total
          ? "They keep its counts. Analyse a provisional one again, or capture it again if the model’s own pattern lit it. Ask an expert whether a signed one needs amending."
          : "No report at your sites holds counts from this model."}
      </p>
      {total > 0 && (
        <Table label="Reports" columns={["Accession number", "Report", "Site", "Added"]}>
          {results.map(({ id: slide, accession_number, signed, site_name, created_at }) => (
            <tr key={slide}>
              <th scope="row">
                <Link href={`/slides/${slide}/report`}>{accession_number}</Link>
              </th>
              <td>
                {signed ? <Badge tone="caution" icon={Signature} title="Signed" /> : "Provisional"}
              </td>
              <td>{site_name}</td>
              <td>{formatTime(created_at)}</td>
            </tr>
          ))}
        </Table>
      )}
      {(next ?? previous) && (
        <div className="row">
          <Button disabled={!previous} onClick={() => setPage(page - 1)}>
            Previous
          </Button>
          <Button disabled={!next} onClick={() => setPage(page + 1)}>
            Next
          </Button>
        </div>
      )}
    </Section>
  );
}
