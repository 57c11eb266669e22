import { useId } from "react";
import { t } from "../i18n";
import styles from "./ScoreSlider.module.css";

interface Props {
  scores: number[];
  /** The server keeps no finding below this score. */
  floor: number;
  threshold: number;
  value: number;
  /** Gets undefined to go back to the model's threshold. */
  onChange: (minScore: number | undefined) => void;
}

const BINS = 32;

/** The lowest score shown, under a histogram of what moving it would show or hide. */
export function ScoreSlider({ scores, floor, threshold, value, onChange }: Props) {
  const id = useId();
  const place = (score: number) => ((score - floor) / (1 - floor)) * BINS;
  const histogram = (kept: number[]) => {
    const counts = Array<number>(BINS).fill(0);
    for (const score of kept) {
      const bin = Math.min(Math.floor(place(score)), BINS - 1);
      counts[bin] = (counts[bin] ?? 0) + 1;
    }
    return counts;
  };
  const all = histogram(scores);
  const tallest = Math.max(...all, 4);
  const bars = (counts: number[]) =>
    counts.map((count, bin) => `M${bin + 0.1} 1h.8v${-Math.sqrt(count / tallest)}h-.8z`).join("");

  return (
    <div className={styles.slider}>
      <div className="row spread">
        <label htmlFor={id}>{t("Lowest score shown")}</label>
        <strong>{value.toFixed(2)}</strong>
      </div>
      <svg viewBox={`0 0 ${BINS} 1`} preserveAspectRatio="none" aria-hidden>
        <path className={styles.all} d={bars(all)} />
        <path className={styles.shown} d={bars(histogram(scores.filter((s) => s >= value)))} />
        <path className={styles.threshold} d={`M${place(threshold)} 0v1`} />
      </svg>
      <input
        id={id}
        type="range"
        min={floor}
        max={1}
        step="any"
        value={value}
        aria-valuetext={value.toFixed(2)}
        onChange={(event) => onChange(event.target.valueAsNumber)}
      />
      <small className="row spread">
        {t("The model’s threshold is {{threshold}}", { threshold: threshold.toFixed(2) })}
        {value !== threshold && (
          <button type="button" className="link" onClick={() => onChange(undefined)}>
            {t("Reset")}
          </button>
        )}
      </small>
    </div>
  );
}
