import { skipToken, useQuery } from "@tanstack/react-query";
import { answer, api } from "../api/client";
import { LedArray } from "../models/LedArray";
import { describeLight } from "../models/leds";
import { modelQuery } from "../models/queries";
import type { Field } from "../slides/queries";
import { useShortcut } from "../ui/shortcuts";
import styles from "./LightChooser.module.css";
import type { Choice, Lighting } from "./lighting";

interface Props {
  field: Field;
  lighting: Lighting;
  onChoose: (choice: Choice) => void;
}

/** Chooses the light that a stack is shown in, and draws it. */
export function LightChooser({ field, lighting, onChoose }: Props) {
  const { exposures, frames, exposure, frame } = lighting;
  const modelId = field.analysis?.model.id ?? "";
  const model = useQuery({ ...modelQuery(modelId), enabled: exposure !== undefined }).data;
  const params = { path: { id: field.id } };
  const lights = useQuery({
    queryKey: ["lights", field.id],
    queryFn:
      frame === undefined
        ? skipToken
        : () => answer(api.GET("/api/v1/fields/{id}/lights/", { params })),
    staleTime: Infinity,
  }).data?.lights;

  function step(by: number) {
    const within = (index: number, size: number) => Math.max(0, Math.min(index + by, size - 1));
    onChoose(
      frame === undefined
        ? { exposure: within(exposure ?? 0, exposures) }
        : { frame: within(frame, frames) },
    );
  }
  useShortcut("nextFrame", () => step(1));
  useShortcut("previousFrame", () => step(-1));

  const objectiveNa = field.capture?.optics.objective_na ?? null;
  const light = frame === undefined ? undefined : lights?.[frame];
  const option = (title: string, checked: boolean, choice: Choice) => (
    <label key={title}>
      <input type="radio" name="light" checked={checked} onChange={() => onChoose(choice)} />
      {title}
    </label>
  );
  return (
    <>
      {exposures > 0 && (
        <div className={styles.options} role="radiogroup" aria-label="Light">
          {Array.from({ length: exposures }, (_, index) =>
            option(`Exposure ${index + 1}`, index === exposure, { exposure: index }),
          )}
          {frames > 0 &&
            option("Frames", frame !== undefined, { frame: field.capture?.bright_frame })}
        </div>
      )}
      <div className={styles.light}>
        {exposure !== undefined && model?.pattern && (
          <LedArray
            lights={model.pattern.lights}
            drive={model.pattern.drive[exposure] ?? []}
            objectiveNa={model.objective_na}
          />
        )}
        {light && lights && (
          <LedArray
            lights={lights}
            drive={lights.map((each) => Number(each === light))}
            objectiveNa={objectiveNa}
          />
        )}
        {frame === undefined ? (
          <small>
            {frames
              ? `The model’s pattern, summed from ${frames} frames.`
              : "As uploaded, and taken to be under the model’s pattern."}{" "}
            Contrast is stretched.
          </small>
        ) : (
          <div className="stack tight">
            <label className="stack tight">
              <span className="row spread">
                <strong>Frame</strong>
                {frame}, of 0 to {frames - 1}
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
              {lights && `${describeLight(light ?? {}, objectiveNa)}. `}Contrast is stretched.
            </small>
          </div>
        )}
      </div>
    </>
  );
}
