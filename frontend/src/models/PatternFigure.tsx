import type { Schemas } from "../api/client";
import { heading } from "../ui/format";
import { LedArray } from "./LedArray";
import { colourOf, isDarkField, type Light } from "./leds";
import styles from "./Pattern.module.css";

interface Props {
  pattern: Schemas["Pattern"];
  objectiveNa: number | null;
}

/** Every exposure of a pattern, with a legend. */
export function PatternFigure({ pattern: { lights, drive }, objectiveNa }: Props) {
  const hasAngles = lights.some((light) => light.na_x != null);
  if (!hasAngles && lights.some(({ role }) => role === "dark")) {
    return <BandPattern {...{ lights, drive }} />;
  }
  const wavelengths = new Map(lights.map((light) => [light.wavelength_nm, light]));
  const share = (levels: number[], counts: (light: Light) => boolean) => {
    const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);
    const counted = levels.filter((_, frame) => counts(lights[frame] ?? {}));
    return `${Math.round((100 * sum(counted)) / sum(levels))}%`;
  };
  return (
    <div className="stack tight">
      <div className={styles.exposures}>
        {drive.map((levels, index) => (
          <figure key={index}>
            <LedArray lights={lights} drive={levels} objectiveNa={objectiveNa} />
            <figcaption className="row spread">
              <strong>Exposure {index + 1}</strong>
              {hasAngles && objectiveNa && (
                <small>
                  {share(levels, (light) => isDarkField(light, objectiveNa))} of drive in dark field
                </small>
              )}
            </figcaption>
          </figure>
        ))}
      </div>
      <small className={styles.legend}>
        {[...wavelengths].map(
          ([nm, light]) =>
            nm && (
              <span key={nm} data-colour={colourOf(light)}>
                {Math.round(nm)} nm
              </span>
            ),
        )}
        {hasAngles && objectiveNa && (
          <span data-cut-off>Bright field ends at NA {objectiveNa}</span>
        )}
      </small>
      <small>
        {hasAngles
          ? "Each circle is an LED, placed by its angle."
          : "No angles were stated, so each circle is a frame, in order."}{" "}
        The coloured area shows how hard it is driven.
      </small>
    </div>
  );
}

/** Bands have no place in an array, so each exposure lists its LEDs. */
function BandPattern({ lights, drive }: Schemas["Pattern"]) {
  return (
    <ol>
      {drive.map((levels, index) => {
        const lit = lights.flatMap((light, frame) =>
          levels[frame] ? { ...light, percent: Math.round(100 * levels[frame]) } : [],
        );
        return (
          <li key={index}>
            <strong>{heading(lit[0]?.mode ?? "transmission")}:</strong>{" "}
            {lit
              .map(({ wavelength_nm, percent }) => `${wavelength_nm} nm at ${percent}%`)
              .join(", ")}
          </li>
        );
      })}
    </ol>
  );
}
