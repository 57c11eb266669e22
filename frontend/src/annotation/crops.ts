import type { Field } from "../slides/queries";
import { isStack } from "../viewer/lighting";
import type { Capture } from "../viewer/tiles";
import { cropAddress, findingCropAddress } from "./addresses";
import type { Cell } from "./judging";

const SURROUNDINGS = 2;
const POINT_SIZE_PX = 48;
const [SMALLEST_PX, LARGEST_PX] = [64, 1024];
/** Anything smaller would be lost in the smallest crop. */
const SPECK_PX = 6;

/** The square that shows a cell with its surroundings. A label with no place shows its field. */
export function cropOf({ finding, label }: Cell, { width, height }: Capture) {
  const place = finding ?? label;
  const side =
    place?.x == null
      ? Math.max(width, height)
      : SURROUNDINGS * Math.max(place.width ?? POINT_SIZE_PX, place.height ?? 0);
  const smallest = side < SURROUNDINGS * SPECK_PX ? SMALLEST_PX / 2 : SMALLEST_PX;
  const size = Math.min(Math.max(side, smallest), LARGEST_PX);
  return { x: place?.x ?? width / 2, y: place?.y ?? height / 2, size };
}

/** An agent's finding has a crop of its own until its field's pixels arrive. */
export function thumbnailOf(cell: Cell, field: Field | undefined): string {
  if (!field?.capture) return findingCropAddress(cell.id);
  return cropAddress(field.id, cropOf(cell, field.capture));
}

/** Every picture of a cell's card, so that they can be fetched before they are needed. */
export function picturesOf(cell: Cell, field: Field | undefined, lights: string[]): string[] {
  const { capture } = field ?? {};
  if (!field || !capture || !isStack(field)) return [thumbnailOf(cell, field)];
  return lights.map((light) => cropAddress(field.id, { ...cropOf(cell, capture), light }));
}
