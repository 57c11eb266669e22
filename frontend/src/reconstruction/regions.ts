import type { Schemas } from "../api/client";

export type Region = Schemas["ReconstructionRegion"];

/** A rectangle in the field's pixels, which may reach past its edges. */
export interface Box {
  left: number;
  top: number;
  width: number;
  height: number;
}

interface Size {
  width: number;
  height: number;
}

/** With fewer pixels than this, the optics cannot be checked against the data. */
const SMALLEST_SIDE_PX = 128;

/** Whole pixels inside the field that cover as much of the box as lies there. */
export function regionOf(box: Box, field: Size): Region {
  const [x, width] = span(box.left, box.width, field.width);
  const [y, height] = span(box.top, box.height, field.height);
  return { x, y, width, height };
}

function span(start: number, length: number, limit: number): [number, number] {
  const first = Math.max(Math.floor(start), 0);
  const last = Math.min(Math.ceil(start + length), limit);
  const size = Math.min(Math.max(last - first, SMALLEST_SIDE_PX), limit);
  return [Math.min(Math.max(Math.round((first + last - size) / 2), 0), limit - size), size];
}

export function squareAround(x: number, y: number, side: number): Box {
  return { left: x - side / 2, top: y - side / 2, width: side, height: side };
}

/** Whether the region holds all of the box that lies in the field. */
export function covers(region: Region, box: Box, field: Size): boolean {
  return (
    region.x <= Math.max(box.left, 0) &&
    region.y <= Math.max(box.top, 0) &&
    region.x + region.width >= Math.min(box.left + box.width, field.width) &&
    region.y + region.height >= Math.min(box.top + box.height, field.height)
  );
}
