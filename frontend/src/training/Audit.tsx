import { TriangleAlert } from "lucide-react";
import type { Schemas } from "../api/client";
import { CHECK_STATES, CheckList } from "../models/CheckList";
import { usePlaceName } from "../models/queries";
import { Section } from "../models/Section";
import { Table } from "../models/Table";
import { heading } from "../ui/format";
import type { Status } from "../ui/Status";

type Check = Schemas["AuditCheck"];

const FLAGGED: Status = { tone: "danger", icon: TriangleAlert, title: "Flagged" };
const NOT_ALLOWED: Status = { ...CHECK_STATES.not_run, tone: "neutral" };

export function Audit({ checks }: { checks: Check[] }) {
  const rows = checks.map((check) => ({
    title: heading(check.name),
    status: check.is_flagged ? FLAGGED : check.has_run ? CHECK_STATES.passed : NOT_ALLOWED,
    message: check.message,
    more: check.is_flagged && <Slides check={check} />,
  }));
  return (
    <Section title="Bias audit">
      <p className="muted">
        A model can learn the day or the instrument instead of the specimen, and still score well. A
        flag stops it at the gate.
      </p>
      <CheckList label="Audit checks" checks={rows} />
    </Section>
  );
}

function Slides({ check: { name, table } }: { check: Check }) {
  const placeName = usePlaceName();
  if (!table) return null;
  const statuses = Object.keys(Object.values(table)[0] ?? {});
  return (
    <Table label={`Slides by ${name}`} columns={["Slides", ...statuses.map(heading)]}>
      {Object.entries(table).map(([level, counts]) => (
        <tr key={level}>
          <th scope="row">{placeName(level) ?? heading(level)}</th>
          {statuses.map((status) => (
            <td key={status}>{counts[status]}</td>
          ))}
        </tr>
      ))}
    </Table>
  );
}
