import type { Field } from "../slides/queries";
import type { Area } from "./markers";

export type Capture = NonNullable<Field["capture"]>;
export type TileAddress = (level: number, column: number, row: number) => string;

/** A pyramid of tiles over an area of a field. Its levels are counted from the finest. */
export interface Tiles extends Area {
  address: TileAddress;
  levels: number;
  tilePixels: number;
  /** Field pixels to one pixel of level 0. */
  scale: number;
  opacity: number;
}

/** Tiles on the capture's own grid. */
export function tilesOf(
  capture: Pick<Capture, "width" | "height" | "levels" | "tile_pixels">,
  address: TileAddress,
  opacity = 1,
): Tiles {
  const { width, height, levels, tile_pixels: tilePixels } = capture;
  const whole = { left: 0, top: 0, width, height };
  return { ...whole, address, levels: levels.length, tilePixels, scale: 1, opacity };
}
