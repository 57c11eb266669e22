import type { Schemas } from "../api/client";
import { count } from "../ui/format";
import { scoreName } from "./Figures";
import { usePlaceName } from "./queries";
import { Table } from "./Table";

const SCORES = ["precision", "recall", "f1"];

export interface ScoreRow {
  name: string;
  detail?: string;
  scores: Record<string, Schemas["Score"]>;
  isChange?: boolean;
}

export function ScoreTable({ label, rows }: { label: string; rows: ScoreRow[] }) {
  return (
    <Table label={label} columns={["", ...SCORES.map(scoreName)]}>
      {rows.map(({ name, detail, scores, isChange }, index) => {
        const spell = (value: number) => (isChange && value >= 0 ? "+" : "") + value.toFixed(2);
        return (
          <tr key={index}>
            <th scope="row">
              {name} <small>{detail}</small>
            </th>
            {SCORES.map((key) => {
              const score = scores[key];
              return score ? (
                <td key={key}>
                  <div>{spell(score.value)}</div>
                  <small>{`${spell(score.low)} to ${spell(score.high)}`}</small>
                </td>
              ) : (
                <td key={key}>–</td>
              );
            })}
          </tr>
        );
      })}
    </Table>
  );
}

interface GroupProps {
  card: Pick<Schemas["Scorecard"], "scores"> & {
    groups: (Schemas["CardGroup"] & { id?: string | null })[];
  };
  slides: number;
}

export function GroupScores({ card, slides }: GroupProps) {
  const placeName = usePlaceName();
  const groups = card.groups.map(({ kind, id, slide_count, scores }) => ({
    name: placeName(id ?? "") ?? `Another ${kind}`,
    detail: `${kind}, ${count(slide_count, "slide")}`,
    scores,
  }));
  const all = { name: "All", detail: count(slides, "slide"), scores: card.scores };
  return <ScoreTable label="Scores by site and microscope" rows={[all, ...groups]} />;
}
