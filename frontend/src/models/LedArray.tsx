import { useMemo } from "react";
import { count } from "../ui/format";
import { colourOf, describeLight, layOut, type Light } from "./leds";
import styles from "./Pattern.module.css";

interface Props {
  lights: Light[];
  /** From 0 to 1, for each light. */
  drive: number[];
  objectiveNa: number | null;
}

/** One exposure, in the picture's orientation. Each colour is a sector whose area is its drive. */
export function LedArray({ lights, drive, objectiveNa }: Props) {
  const { leds, radius, reach, byAngle } = useMemo(
    () => layOut(lights, objectiveNa),
    [lights, objectiveNa],
  );
  const lit = leds.filter(({ frames }) => frames.some((frame) => drive[frame]));
  return (
    <svg
      className={styles.array}
      viewBox={`${-reach} ${-reach} ${2 * reach} ${2 * reach}`}
      role="img"
      aria-label={`${lit.length} of ${count(leds.length, "LED")} lit`}
    >
      {byAngle && objectiveNa && <circle className={styles.cutOff} r={objectiveNa} />}
      {leds.map(({ x, y, frames }) => (
        <g key={frames[0]} transform={`translate(${x} ${y})`}>
          <circle className={styles.led} r={radius} />
          {frames.map((frame, index) => {
            const [light = {}, level] = [lights[frame], drive[frame]];
            return level ? (
              <g key={frame} data-colour={colourOf(light)}>
                <circle className={styles.glow} r={1.25 * radius} opacity={0.45 * level} />
                <path d={sector(radius * Math.sqrt(level), index, frames.length)} />
                <title>{`${describeLight(light, objectiveNa)}: ${Math.round(100 * level)}%`}</title>
              </g>
            ) : null;
          })}
        </g>
      ))}
    </svg>
  );
}

/** Two arcs, since one cannot close a whole circle. */
function sector(radius: number, index: number, sectors: number): string {
  const at = (part: number) => {
    const angle = (2 * Math.PI * (index + part - 0.5)) / sectors;
    return `${radius * Math.sin(angle)} ${-radius * Math.cos(angle)}`;
  };
  const arc = `A${radius} ${radius} 0 0 1 `;
  return `M0 0L${at(0)}${arc}${at(0.5)}${arc}${at(1)}Z`;
}
