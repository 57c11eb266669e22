import { useQuery } from "@tanstack/react-query";
import { t } from "../i18n";
import { LedPainter } from "../microscopes/LedPainter";
import { LedArray } from "../models/LedArray";
import { describeLight, type Light } from "../models/leds";
import { modelQuery } from "../models/queries";
import type { Field } from "../slides/queries";
import { useShortcut } from "../ui/shortcuts";
import styles from "./LightChooser.module.css";
import { type Choice, type Lighting, lightsQuery, PRESET_TITLES } from "./lighting";
import { Segments } from "./Segments";

interface Props {
  field: Field;
  lighting: Lighting;
  onChoose: (choice: Choice) => void;
}

const OFFERED = ["bright_field", "dark_field", "phase_contrast_x", "phase_contrast_y"] as const;

/** Chooses the light that a stack is shown in, and draws it. */
export function LightChooser({ field, lighting, onChoose }: Props) {
  const { exposures, frames, exposure, frame, preset, painted } = lighting;
  const modelId = field.analysis?.model.id ?? "";
  const pattern = useQuery({ ...modelQuery(modelId), enabled: exposure !== undefined }).data
    ?.pattern;
  const stated = useQuery(lightsQuery(field)).data;
  const unstated = Array.from({ length: frames }, (): Light => ({}));
  const lights = stated?.lights.length ? stated.lights : unstated;
  const drive =
    painted ??
    (preset && stated?.presets[preset]) ??
    (exposure === undefined
      ? lights.map((_, at) => Number(at === frame))
      : pattern?.drive[exposure]);
  // Of a phase contrast pair, the half from which the other is subtracted.
  const lit = drive?.map((level) => Math.max(level, 0)) ?? lights.map(() => 0);

  const option = (title: string, checked: boolean, choice: Choice) => ({
    title,
    checked,
    onChoose: () => onChoose(choice),
  });
  const options = [
    ...Array.from({ length: exposures }, (_, index) =>
      option(t("Exposure {{n}}", { n: index + 1 }), index === exposure, { exposure: index }),
    ),
    ...OFFERED.filter((name) => stated?.presets[name]).map((name) =>
      option(PRESET_TITLES[name], name === preset, { preset: name }),
    ),
    ...(frames
      ? [
          option(t("Frames"), frame !== undefined, { frame: field.capture?.bright_frame }),
          option(t("Paint"), painted !== undefined, { painted: lit }),
        ]
      : []),
  ];
  function step(by: number) {
    const within = (index: number, size: number) => Math.max(0, Math.min(index + by, size - 1));
    if (exposure !== undefined) onChoose({ exposure: within(exposure, exposures) });
    if (frame !== undefined) onChoose({ frame: within(frame, frames) });
  }
  useShortcut("nextFrame", () => step(1));
  useShortcut("previousFrame", () => step(-1));
  useShortcut("nextLight", () =>
    options[(options.findIndex(({ checked }) => checked) + 1) % options.length]?.onChoose(),
  );

  const objectiveNa = field.capture?.optics.objective_na ?? null;
  return (
    <>
      <Segments label={t("Light")} options={options} />
      {painted ? (
        <LedPainter
          lights={lights}
          drive={painted}
          objectiveNa={objectiveNa}
          onChange={(next) => onChoose({ painted: next })}
        />
      ) : (
        <div className={styles.light}>
          {drive && (
            <LedArray
              lights={(exposure !== undefined && pattern?.lights) || lights}
              drive={lit}
              objectiveNa={objectiveNa}
            />
          )}
          {frame === undefined ? (
            <small>
              {explain(lighting)} {t("Contrast is stretched.")}
            </small>
          ) : (
            <div className="stack tight">
              <label className="stack tight">
                <span className="row spread">
                  <strong>{t("Frame")}</strong>
                  {t("{{frame}}, of 0 to {{last}}", { frame, last: frames - 1 })}
                </span>
                <input
                  type="range"
                  min={0}
                  max={frames - 1}
                  value={frame}
                  onChange={(event) => onChoose({ frame: event.target.valueAsNumber })}
                />
              </label>
              <small>
                {stated && `${describeLight(lights[frame] ?? {}, objectiveNa)}. `}
                {t("Contrast is stretched.")}
              </small>
            </div>
          )}
        </div>
      )}
    </>
  );
}

function explain({ preset, frames }: Lighting): string {
  if (preset?.startsWith("phase")) return t("These LEDs less the opposite ones, over their sum.");
  if (preset) return t("The mean of these LEDs’ pictures.");
  return frames
    ? t("The model’s pattern, summed from {{frames}} frames.", { frames })
    : t("As uploaded, and taken to be under the model’s pattern.");
}
