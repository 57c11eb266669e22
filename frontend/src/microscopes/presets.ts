// The usual ways to light an LED array, and painting single LEDs.
import { isDarkField, type Light } from "../models/leds";

type Rule = (x: number, y: number, isDark: boolean) => boolean;

export const PRESETS = {
  "Bright field": (_x, _y, isDark) => !isDark,
  "Dark field": (_x, _y, isDark) => isDark,
  "Left half": (x, _y, isDark) => !isDark && x < 0,
  "Right half": (x, _y, isDark) => !isDark && x > 0,
  "Top half": (_x, y, isDark) => !isDark && y < 0,
  "Bottom half": (_x, y, isDark) => !isDark && y > 0,
  All: () => true,
  None: () => false,
} satisfies Record<string, Rule>;

export type Preset = keyof typeof PRESETS;

/** A null wavelength paints every colour. */
export interface Brush {
  level: number;
  wavelengthNm: number | null;
}

function takes(light: Light, { wavelengthNm }: Brush): boolean {
  const isSample = (light.role ?? "sample") === "sample";
  return isSample && (wavelengthNm === null || light.wavelength_nm === wavelengthNm);
}

export function filled(lights: Light[], objectiveNa: number | null, preset: Preset, brush: Brush) {
  const rule: Rule = PRESETS[preset];
  return lights.map((light) => {
    const isThrough = (light.mode ?? "transmission") === "transmission";
    const isDark = !isThrough || isDarkField(light, objectiveNa ?? Infinity);
    return takes(light, brush) && rule(light.na_x ?? 0, light.na_y ?? 0, isDark) ? brush.level : 0;
  });
}

/** What a stroke that starts on these frames lays down: it erases an LED that is already painted. */
export function strokeLevel(lights: Light[], drive: number[], frames: number[], brush: Brush) {
  const own = frames.filter((frame) => takes(lights[frame] ?? {}, brush));
  return own.every((frame) => drive[frame] === brush.level) ? 0 : brush.level;
}

export function painted(lights: Light[], drive: number[], frames: number[], brush: Brush) {
  return lights.map((light, frame) =>
    frames.includes(frame) && takes(light, brush) ? brush.level : (drive[frame] ?? 0),
  );
}
