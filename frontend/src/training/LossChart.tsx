import type { Schemas } from "../api/client";
import { rounded } from "../ui/format";
import styles from "./Training.module.css";

type Loss = Schemas["Loss"];

/** Loss by step, on a logarithmic scale. Each stage is a line, and the latest stands out. */
export function LossChart({ losses, latest }: { losses: Loss[]; latest: Loss }) {
  const values = losses.map(({ loss }) => Math.max(loss, 1e-6));
  const [low, high] = [Math.min(...values), Math.max(...values)];
  const stages = new Map<string, string[]>();
  losses.forEach(({ stage, step, steps }, index) => {
    const down = Math.log(high / (values[index] ?? high)) / (Math.log(high / low) || 1);
    stages.set(stage, [...(stages.get(stage) ?? []), `${(100 * step) / steps},${100 * down}`]);
  });
  return (
    <figure className={styles.chart}>
      <small className={styles.lossAxis} aria-hidden>
        {[high, Math.sqrt(high * low), low].map((loss, index) => (
          <span key={index}>{rounded(loss)}</span>
        ))}
      </small>
      <svg
        viewBox="0 0 100 100"
        preserveAspectRatio="none"
        role="img"
        aria-label={`Loss ${rounded(latest.loss)} at step ${latest.step} of ${latest.steps}`}
      >
        <path d="M0 0h100M0 50h100M0 100h100" />
        {[...stages].map(([stage, points]) => (
          <polyline key={stage} points={points.join(" ")} />
        ))}
      </svg>
      <small className="row spread" aria-hidden>
        <span>0</span>
        <span>{latest.steps.toLocaleString("en")} steps</span>
      </small>
      <figcaption>
        <small>
          On training batches, on a logarithmic scale.
          {stages.size > 1 && " Grey lines are earlier stages, such as the patterns tried first."}
        </small>
      </figcaption>
    </figure>
  );
}
