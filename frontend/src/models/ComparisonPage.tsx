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
import { ScoreTable } from "./ScoreTable";
import { Section } from "./Section";

/** Two versions on the same fields. */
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
  const rows = sides.map(({ side, model, card }) => ({
    name: nameOf(model),
    detail: side === "baseline" ? side : "",
    scores: card.scores,
  }));
  return (
    <Page title="Comparison" actions={evaluation.simulated && <Badge {...SIMULATED} />}>
      {isUnfinished(evaluation) && <Loading what="the scores, which a worker is measuring" />}
      {evaluation.reason && (
        <Notice tone="danger" icon={CircleX} title="They could not be compared">
          {evaluation.reason}
        </Notice>
      )}
      {result && (
        <>
          <div className="columns">
            <Section title="Difference">
              <ScoreTable
                label="Both versions"
                rows={[...rows, { name: "Difference", scores: result.differences, isChange: true }]}
              />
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
