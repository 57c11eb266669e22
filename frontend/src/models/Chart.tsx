import styles from "./Chart.module.css";

/** Each from 0 to 1: left to right, and bottom to top. */
export type Point = [across: number, up: number];

export interface Line {
  points: Point[];
  dots?: Point[];
}

interface Props {
  /** The last stands out. */
  lines: Line[];
  /** Names of the top, the middle and the bottom. */
  levels: [string, string, string];
  /** Spread evenly along the bottom. */
  stops: string[];
  label: string;
  caption: string;
}

const place = ([across, up]: Point) => `${100 * across},${100 * (1 - up)}`;

export function Chart({ lines, levels, stops, label, caption }: Props) {
  return (
    <figure className={styles.chart}>
      <small className={styles.levels} aria-hidden>
        {levels.map((level, index) => (
          <span key={index}>{level}</span>
        ))}
      </small>
      <svg viewBox="0 0 100 100" preserveAspectRatio="none" role="img" aria-label={label}>
        <path className={styles.grid} d="M0 0h100M0 50h100M0 100h100" />
        {lines.map(({ points, dots = [] }, index) => (
          <g key={index} className={styles.line}>
            <polyline points={points.map(place).join(" ")} />
            <path d={dots.map((dot) => `M${place(dot)}h0`).join("")} />
          </g>
        ))}
      </svg>
      <small className="row spread" aria-hidden>
        {stops.map((stop, index) => (
          <span key={index}>{stop}</span>
        ))}
      </small>
      <figcaption>
        <small>{caption}</small>
      </figcaption>
    </figure>
  );
}
