import type { Schemas } from "../api/client";
import { Chart, type Point } from "../models/Chart";
import { rounded } from "../ui/format";

type Loss = Schemas["Loss"];

/** Loss by step, on a logarithmic scale. Each stage is a line, and the latest stands out. */
export function LossChart({ losses, latest }: { losses: Loss[]; latest: Loss }) {
  const values = losses.map(({ loss }) => Math.max(loss, 1e-6));
  const [low, high] = [Math.min(...values), Math.max(...values)];
  const stages = new Map<string, Point[]>();
  losses.forEach(({ stage, step, steps }, index) => {
    const up = Math.log((values[index] ?? low) / low) / (Math.log(high / low) || 1);
    stages.set(stage, [...(stages.get(stage) ?? []), [step / steps, up]]);
  });
  const resumed = losses.find(({ attempt }) => attempt === latest.attempt);
  const notes = [
    "On training batches, on a logarithmic scale.",
    stages.size > 1 && "Grey lines are earlier stages, such as the patterns tried first.",
    resumed && resumed !== losses[0] && `Taken up from a checkpoint at step ${resumed.step}.`,
  ];
  return (
    <Chart
      lines={[...stages.values()].map((points) => ({ points }))}
      levels={[rounded(high), rounded(Math.sqrt(high * low)), rounded(low)]}
      stops={["0", `${latest.steps.toLocaleString("en")} steps`]}
      label={`Loss ${rounded(latest.loss)} at step ${latest.step} of ${latest.steps}`}
      caption={notes.filter(Boolean).join(" ")}
    />
  );
}
