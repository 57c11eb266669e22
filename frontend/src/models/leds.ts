// Where an array's LEDs lie in a drawing, and what to call them.
import type { Schemas } from "../api/client";
import { words } from "../ui/format";

export type Light = Schemas["Light"];

/** One place in the array, and the frames that it lights: one for each colour. */
export interface Led {
  x: number;
  y: number;
  frames: number[];
}

export interface Layout {
  leds: Led[];
  radius: number;
  /** Half the drawing's side. */
  reach: number;
  /** Whether places are angles, in NA. Otherwise frames lie in rows, in order. */
  byAngle: boolean;
}

export function layOut(lights: Light[], objectiveNa: number | null): Layout {
  const places = new Map<string, Led>();
  lights.forEach(({ na_x: x, na_y: y }, frame) => {
    if (x == null || y == null) return;
    const key = [x, y].map((na) => Math.round(na * 1000)).join();
    places.set(key, { x, y, frames: [...(places.get(key)?.frames ?? []), frame] });
  });
  const leds = [...places.values()];
  if (!leds.length) return inRows(lights.length);

  const widest = Math.max(objectiveNa ?? 0, ...leds.map(({ x, y }) => Math.hypot(x, y))) || 1;
  const gaps = leds
    .map((led) =>
      Math.min(...leds.map((it) => (it === led ? 1 : Math.hypot(it.x - led.x, it.y - led.y)))),
    )
    .sort((a, b) => a - b);
  // Not the very least, so that one close pair doesn't shrink them all.
  const radius = Math.min(0.48 * (gaps[Math.floor(gaps.length / 10)] ?? 1), 0.14 * widest);
  return { leds, radius, reach: 1.08 * (widest + radius), byAngle: true };
}

function inRows(frames: number): Layout {
  const side = Math.ceil(Math.sqrt(frames));
  const leds = Array.from({ length: frames }, (_, frame) => ({
    x: (frame % side) - (side - 1) / 2,
    y: Math.floor(frame / side) - (side - 1) / 2,
    frames: [frame],
  }));
  return { leds, radius: 0.42, reach: 0.55 * side, byAngle: false };
}

export function colourOf({ wavelength_nm: nm }: Light) {
  if (!nm) return "white";
  return nm < 500 ? "blue" : nm < 580 ? "green" : "red";
}

export function isDarkField({ na_x: x, na_y: y }: Light, objectiveNa: number): boolean {
  return Math.hypot(x ?? 0, y ?? 0) >= objectiveNa;
}

/** "530 nm, 33° off the axis (NA 0.55), dark field". */
export function describeLight(light: Light, objectiveNa: number | null): string {
  const { na_x: x, na_y: y, wavelength_nm: nm, role = "sample" } = light;
  const parts = [role !== "sample" && `${role} reference`, nm && `${Math.round(nm)} nm`];
  if (light.mode && light.mode !== "transmission") parts.push(words(light.mode));
  if (x != null && y != null) {
    const na = Math.hypot(x, y);
    // Past NA 1 the angle depends on the medium.
    const degrees = na <= 1 ? `${Math.round((Math.asin(na) * 180) / Math.PI)}° ` : "";
    parts.push(na < 0.005 ? "on the axis" : `${degrees}off the axis (NA ${na.toFixed(2)})`);
    if (objectiveNa) parts.push(isDarkField(light, objectiveNa) ? "dark field" : "bright field");
  }
  return parts.filter(Boolean).join(", ") || "Its light is not stated";
}
