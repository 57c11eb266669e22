import { useQuery } from "@tanstack/react-query";
import { CircleX } from "lucide-react";
import { Link } from "wouter";
import { isUnfinished } from "../jobs/live";
import { SIMULATED } from "../slides/states";
import { Page } from "../ui/Page";
import { Loading, Unloaded } from "../ui/Placeholder";
import { Badge, Notice } from "../ui/Status";
import { Mistakes } from "./Mistakes";
import { evaluationQuery, modelsQuery, nameOf } from "./queries";
import { Basis, PrecisionRecall, Scorecard } from "./Scorecard";
import { type ScoreRow, ScoreTable } from "./ScoreTable";
import { Section } from "./Section";

/** Two versions on the same fields, or one alone. */
export function ComparisonPage({ id }: { id: string }) {
  const query = useQuery(evaluationQuery(id));
  const models = useQuery(modelsQuery).data;
  const evaluation = query.data;
  if (!evaluation) return <Unloaded what="the comparison" query={query} />;

  const { result } = evaluation;
  const sides = (["model", "baseline"] as const).flatMap((side) => {
    const [model, card] = [models?.find((it) => it.id === evaluation[side]), result?.[side]];
    return model && card ? [{ side, model, card }] : [];
  });
  const rows: ScoreRow[] = sides.map(({ side, model, card }) => ({
    name: nameOf(model),
    detail: side === "baseline" ? side : "",
    scores: card.scores,
  }));
  if (result?.baseline)
    rows.push({ name: "Difference", scores: result.differences, isChange: true });
  return (
    <Page
      title={evaluation.baseline ? "Comparison" : "Test scores"}
      actions={evaluation.simulated && <Badge {...SIMULATED} />}
    >
      {isUnfinished(evaluation) && <Loading what="the scores, which a worker is measuring" />}
      {evaluation.reason && (
        <Notice tone="danger" icon={CircleX} title="No scores could be measured">
          {evaluation.reason}
        </Notice>
      )}
      {result && (
        <>
          <div className="columns">
            <Section title="Scores">
              <ScoreTable label="Scores by version" rows={rows} />
              <Basis evaluation={evaluation} result={result} />
            </Section>
            <Section title="Precision and recall">
              <PrecisionRecall result={result} />
            </Section>
          </div>
          <div className="columns">
            {sides.map(({ side, model, card }) => (
              <Section
                key={side}
                title={nameOf(model)}
                aside={<Link href={`/models/${model.id}`}>Card</Link>}
              >
                <Scorecard card={card} result={result} />
                <Mistakes mistakes={card.mistakes} />
              </Section>
            ))}
          </div>
        </>
      )}
    </Page>
  );
}
