import type { Field } from "../slides/queries";

/** What the user asked to see. With neither, the first exposure or else the bright-field frame. */
export interface Choice {
  exposure?: number;
  frame?: number;
}

/** How a stack is shown: as one of `exposures`, or else as one of `frames`. */
export interface Lighting extends Choice {
  exposures: number;
  /** 0 when the file holds only the exposures themselves. */
  frames: number;
  /** Of its tiles' addresses. */
  query: string;
}

/** Undefined for a photograph or a single grey image. */
export function lightingOf({ capture, analysis, state }: Field, choice: Choice) {
  if (!capture || capture.is_colour || capture.frames === 1) return undefined;
  // An unsuitable stack may have other LEDs than the pattern's.
  const model = state === "analysed" ? analysis?.model : undefined;
  const exposures = model?.exposures ?? 0;
  const frames = capture.frames === exposures ? 0 : capture.frames;
  if (model && exposures && (choice.frame === undefined || !frames)) {
    const exposure = Math.min(choice.exposure ?? 0, exposures - 1);
    const query = frames ? `?model=${model.id}&exposure=${exposure}` : `?frame=${exposure}`;
    return { exposures, frames, exposure, query } satisfies Lighting;
  }
  const frame = Math.min(choice.frame ?? capture.bright_frame, frames - 1);
  return { exposures, frames, frame, query: `?frame=${frame}` } satisfies Lighting;
}
