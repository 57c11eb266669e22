import type { MouseEvent, ReactNode } from "react";
import styles from "./Explorer.module.css";

/** From 0 to 1: left to right, and bottom to top. */
export type Point = [across: number, up: number];
export type Tick = [place: number, name: string];
export type OnPick = (point: Point, adds: boolean) => void;

export const at = ([across, up]: Point) =>
  `${(100 * across).toFixed(2)} ${(100 * (1 - up)).toFixed(2)}`;
/** The last step of no length draws a line of one point as a dot. */
export const lineThrough = (points: Point[]) => `M${points.map(at).join("L")}h0`;

export function picking(onPick: OnPick) {
  return ({ currentTarget, clientX, clientY, shiftKey, ctrlKey, metaKey }: MouseEvent) => {
    const { left, bottom, width, height } = currentTarget.getBoundingClientRect();
    onPick([(clientX - left) / width, (bottom - clientY) / height], shiftKey || ctrlKey || metaKey);
  };
}

interface Props {
  label: string;
  levels: Tick[];
  stops: Tick[];
  caption: string;
  onPick: OnPick;
  children: ReactNode;
}

export function Plot({ label, levels, stops, caption, onPick, children }: Props) {
  return (
    <div className={styles.plot}>
      <small aria-hidden data-levels>
        {levels.map(([place, name]) => (
          <span key={place} style={{ bottom: `${100 * place}%` }}>
            {name}
          </span>
        ))}
      </small>
      <svg
        viewBox="0 0 100 100"
        preserveAspectRatio="none"
        role="img"
        aria-label={label}
        onClick={picking(onPick)}
      >
        <path data-grid d={levels.map(([place]) => `M${at([0, place])}h100`).join("")} />
        {children}
      </svg>
      <small aria-hidden data-stops>
        {stops.map(([place, name]) => (
          <span key={place} style={{ left: `${100 * place}%` }}>
            {name}
          </span>
        ))}
      </small>
      <small aria-hidden data-caption>
        {caption}
      </small>
    </div>
  );
}

export function Figure(props: { title: string; hint: string; children: ReactNode }) {
  return (
    <section className="card padded stack tight" aria-label={props.title}>
      <h2>{props.title}</h2>
      {props.children}
      <small>{props.hint}</small>
    </section>
  );
}
