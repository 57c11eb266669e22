import { queryOptions } from "@tanstack/react-query";
import { answer, api } from "../api/client";
import type { paths } from "../api/schema";
import { t } from "../i18n";
import type { Field } from "../slides/queries";

export type LightQuery = NonNullable<
  paths["/api/v1/fields/{id}/contrast/"]["get"]["parameters"]["query"]
>;
export type Preset = NonNullable<LightQuery["light"]>;
type Presets = Partial<Record<Preset, number[]>>;

export const PRESET_TITLES: Record<Preset, string> = {
  centre: t("Centre LED"),
  off_axis: t("Off-axis"),
  bright_field: t("Bright field"),
  dark_field: t("Dark field"),
  phase_contrast_x: t("Phase ↔"),
  phase_contrast_y: t("Phase ↕"),
};

/** What the user asked to see. With none, the first exposure or else the bright-field frame. */
export interface Choice {
  exposure?: number;
  frame?: number;
  preset?: Preset;
  /** From 0 to 1, for each frame. */
  painted?: number[];
}

/** How a stack is shown: by exactly one of a choice's members. */
export interface Lighting extends Choice {
  exposures: number;
  /** 0 when the file holds only the exposures themselves. */
  frames: number;
  query: LightQuery;
}

export function isStack({ capture }: Field): boolean {
  return capture !== null && !capture.is_colour && capture.frames > 1;
}

export const lightsQuery = (field: Field) =>
  queryOptions({
    queryKey: ["lights", field.id],
    queryFn: () =>
      answer(api.GET("/api/v1/fields/{id}/lights/", { params: { path: { id: field.id } } })),
    enabled: isStack(field),
    staleTime: Infinity,
  });

/** Undefined for a photograph or a single grey image. A choice that it cannot meet is passed over. */
export function lightingOf(field: Field, choice: Choice, presets: Presets): Lighting | undefined {
  const { capture, analysis, state } = field;
  if (!capture || !isStack(field)) return undefined;
  // An unsuitable stack may have other LEDs than the pattern's.
  const model = state === "analysed" ? analysis?.model : undefined;
  const isModelsStack = model?.frames === capture.frames;
  // Exposures of bands are followed by their dark and their bright references.
  const holdsExposures = [1, 3].includes(capture.frames / (model?.exposures ?? 0));
  const exposures = isModelsStack || holdsExposures ? (model?.exposures ?? 0) : 0;
  const frames = capture.frames === exposures ? 0 : capture.frames;
  const { preset, painted } = choice;
  if (preset && presets[preset]) return { exposures, frames, preset, query: { light: preset } };
  if (painted?.length === frames) {
    const digits = painted.map((level) =>
      Math.round(255 * level)
        .toString(16)
        .padStart(2, "0"),
    );
    return { exposures, frames, painted, query: { drive: digits.join("") } };
  }
  if (model && exposures && (choice.frame === undefined || !frames)) {
    const exposure = Math.min(choice.exposure ?? 0, exposures - 1);
    const query = frames && isModelsStack ? { model: model.id, exposure } : { frame: exposure };
    return { exposures, frames, exposure, query };
  }
  const frame = Math.min(choice.frame ?? capture.bright_frame, frames - 1);
  return { exposures, frames, frame, query: { frame } };
}
