import { useQuery } from "@tanstack/react-query";
import type { Schemas } from "../api/client";
import { Unloaded } from "../ui/Placeholder";
import { Mistakes } from "./Mistakes";
import { evaluationQuery } from "./queries";
import { Basis, PrecisionRecall, Scorecard } from "./Scorecard";
import { GroupScores } from "./ScoreTable";
import { Section } from "./Section";

/** What an imported model's file says of its test slides. */
export function ClaimedScores({ test }: { test: Schemas["HeldOutScores"] }) {
  return (
    <div className="columns">
      <Section title={`Test scores where it was made${test.simulated ? ", simulated" : ""}`}>
        <GroupScores card={test} slides={test.slide_count} />
        <p className="muted">As its file states them. Run the checks to score it on your slides.</p>
      </Section>
      <Section title="Precision and recall">
        <PrecisionRecall result={{ model: test }} />
      </Section>
    </div>
  );
}

/** The part of a card that was measured on this server. */
export function TestScores({ evaluationId }: { evaluationId: string }) {
  const query = useQuery(evaluationQuery(evaluationId));
  const evaluation = query.data;
  if (!evaluation?.result) return <Unloaded what="the test scores" query={query} />;
  const { result } = evaluation;
  return (
    <>
      <div className="columns">
        <Section title={`Test scores${evaluation.simulated ? ", simulated" : ""}`}>
          <Scorecard card={result.model} result={result} />
          <Basis evaluation={evaluation} result={result} />
        </Section>
        <Section title="Precision and recall">
          <PrecisionRecall result={result} />
        </Section>
      </div>
      {evaluation.dataset && (
        <Section title="Worst errors">
          <Mistakes mistakes={result.model.mistakes} />
        </Section>
      )}
    </>
  );
}
