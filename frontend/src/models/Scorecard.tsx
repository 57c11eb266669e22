import { TriangleAlert } from "lucide-react";
import { Link } from "wouter";
import type { Schemas } from "../api/client";
import { count } from "../ui/format";
import { Notice } from "../ui/Status";
import { Chart, type Line } from "./Chart";
import { Figures } from "./Figures";
import { GroupScores } from "./ScoreTable";

type Card = Schemas["Scorecard"];
type Result = Schemas["EvaluationResult"];

/** What an evaluation was made on. */
export function Basis({
  evaluation,
  result,
}: {
  evaluation: Schemas["Evaluation"];
  result: Result;
}) {
  return (
    <p className="muted">
      On {count(result.field_count, evaluation.simulated ? "simulated field" : "field")} from the
      test split of{" "}
      {evaluation.dataset ? (
        <Link href={`/models/datasets/${evaluation.dataset}`}>{evaluation.dataset_title}</Link>
      ) : (
        "the assay’s simulator"
      )}
      . Intervals are 95%, from resampling whole slides.
      {result.seen_field_count > 0 &&
        ` Left out, as their slides were learned from: ${count(result.seen_field_count, "field")}.`}
    </p>
  );
}

export function Scorecard({ card, result }: { card: Card; result: Result }) {
  const unsuitable = card.unsuitable_field_count;
  const others = Object.entries(card.figures).filter(([name]) => !(name in card.scores));
  return (
    <>
      {unsuitable > 0 && (
        <Notice
          tone="caution"
          icon={TriangleAlert}
          title={`It found ${unsuitable} of ${count(result.field_count, "field")} unsuitable`}
        >
          What lies in them counts as missed.
        </Notice>
      )}
      <GroupScores card={card} slides={result.slide_count} />
      <Figures figures={Object.fromEntries(others)} />
    </>
  );
}

type Curve = Pick<Card, "curve" | "scores">;

export function PrecisionRecall({ result }: { result: { model: Curve; baseline?: Curve | null } }) {
  const { model, baseline } = result;
  const line = ({ curve, scores: { recall, precision } }: Curve): Line => ({
    points: curve.map((point) => [point.recall, point.precision]),
    dots: recall && precision ? [[recall.value, precision.value]] : [],
  });
  return (
    <Chart
      lines={(baseline ? [baseline, model] : [model]).map(line)}
      levels={["1", "0.5", "0"]}
      stops={["0", "Recall", "1"]}
      label="Precision against recall"
      caption={`Precision against recall, as the threshold moves. A dot marks the one in use.${
        baseline ? " The baseline is grey." : ""
      }`}
    />
  );
}
