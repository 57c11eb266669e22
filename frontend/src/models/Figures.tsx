import { heading, rounded } from "../ui/format";
import styles from "./Models.module.css";

export function scoreName(name: string): string {
  if (name.length <= 3) return name.toUpperCase();
  return heading(name).replace("per ul", "per µL").replace(/ sd$/, ", SD").replace(" percent", "%");
}

/** An assay's own scores, by name. */
export function Figures({ figures }: { figures: Record<string, number | null> }) {
  return (
    <dl className={styles.scores}>
      {Object.entries(figures).map(
        ([name, value]) =>
          name !== "threshold" &&
          value !== null && (
            <div key={name}>
              <dt>{scoreName(name)}</dt>
              <dd>{value > 1 ? rounded(value) : value.toFixed(3)}</dd>
            </div>
          ),
      )}
    </dl>
  );
}
