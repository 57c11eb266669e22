import { type MouseEvent, useState } from "react";
import { t } from "../i18n";
import styles from "./Reconstruction.module.css";

interface Props {
  src: string;
  /** The picture's side, in the field's pixels. */
  sidePx: number;
  onMeasure: (lengthPx: number) => void;
}

/** A square picture on which two clicks measure a length. A third starts again. */
export function Tape({ src, sidePx, onMeasure }: Props) {
  const [ends, setEnds] = useState<{ x: number; y: number }[]>([]);

  function mark({ currentTarget, clientX, clientY }: MouseEvent) {
    const { left, top, width } = currentTarget.getBoundingClientRect();
    const end = { x: ((clientX - left) * sidePx) / width, y: ((clientY - top) * sidePx) / width };
    const start = ends.length === 1 ? ends[0] : undefined;
    setEnds(start ? [start, end] : [end]);
    if (start) onMeasure(Math.hypot(end.x - start.x, end.y - start.y));
  }

  return (
    <svg
      className={styles.tape}
      viewBox={`0 0 ${sidePx} ${sidePx}`}
      role="img"
      aria-label={t("Picture to measure on")}
      onClick={mark}
    >
      <image href={src} width={sidePx} height={sidePx} />
      <polyline points={ends.map(({ x, y }) => `${x},${y}`).join(" ")} />
      {ends.map(({ x, y }, index) => (
        <circle key={index} cx={x} cy={y} r={sidePx / 80} />
      ))}
    </svg>
  );
}
