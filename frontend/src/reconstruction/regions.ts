import type { Schemas } from "../api/client";
import type { Area } from "../viewer/markers";

export type Region = Schemas["ReconstructionRegion"];

interface Size {
  width: number;
  height: number;
}

/** With fewer pixels than this, the optics cannot be checked against the data. */
const SMALLEST_SIDE_PX = 128;

/** Whole pixels inside the field that cover as much of the area as lies there. */
export function regionOf(area: Area, field: Size): Region {
  const [x, width] = span(area.left, area.width, field.width);
  const [y, height] = span(area.top, area.height, field.height);
  return { x, y, width, height };
}

function span(start: number, length: number, limit: number): [number, number] {
  const first = Math.max(Math.floor(start), 0);
  const last = Math.min(Math.ceil(start + length), limit);
  const size = Math.min(Math.max(last - first, SMALLEST_SIDE_PX), limit);
  return [Math.min(Math.max(Math.round((first + last - size) / 2), 0), limit - size), size];
}

export function squareAround(x: number, y: number, side: number): Area {
  return { left: x - side / 2, top: y - side / 2, width: side, height: side };
}

/** Whether the region holds all of the area that lies in the field. */
export function covers(region: Region, area: Area, field: Size): boolean {
  return (
    region.x <= Math.max(area.left, 0) &&
    region.y <= Math.max(area.top, 0) &&
    region.x + region.width >= Math.min(area.left + area.width, field.width) &&
    region.y + region.height >= Math.min(area.top + area.height, field.height)
  );
}
