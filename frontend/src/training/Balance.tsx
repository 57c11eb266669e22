import type { Schemas } from "../api/client";
import { Table } from "../models/Table";
import { heading } from "../ui/format";

/** What each split holds. */
export function Balance({ balance }: { balance: Schemas["Balance"][] }) {
  const classes = [...new Set(balance.flatMap(({ label_counts }) => Object.keys(label_counts)))];
  const columns = ["Split", "Slides", "Positive slides", "Fields", ...classes.map(heading)];
  return (
    <Table label="Class balance" columns={columns}>
      {balance.map(({ split, slide_count, positive_slide_count, field_count, label_counts }) => {
        const labels = Object.values(label_counts).reduce((total, each) => total + each, 0);
        return (
          <tr key={split}>
            <th scope="row">{heading(split)}</th>
            <td>{slide_count.toLocaleString()}</td>
            <Share part={positive_slide_count} whole={slide_count} />
            <td>{field_count.toLocaleString()}</td>
            {classes.map((name) => (
              <Share key={name} part={label_counts[name] ?? 0} whole={labels} />
            ))}
          </tr>
        );
      })}
    </Table>
  );
}

function Share({ part, whole }: { part: number; whole: number }) {
  return (
    <td>
      {part.toLocaleString()} <small>({Math.round((100 * part) / (whole || 1))}%)</small>
    </td>
  );
}
