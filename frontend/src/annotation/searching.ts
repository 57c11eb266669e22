// Going through a field screen by screen, as a microscopist goes through a film.
import type { Schemas } from "../api/client";
import type { Point } from "../viewer/markers";

/** x and y are its centre. */
export type Searched = Schemas["Area"];
type Size = { width: number; height: number };

/** So that a cell on the edge of one screen is whole on the next. */
const OVERLAP = 0.1;
const SAMPLES = 20;

/** The share of `area` that lies in any of `searched`, by a grid of points. */
export function shareSearched(area: Searched, searched: readonly Searched[]): number {
  const near = searched.filter(
    ({ x, y, width, height }) =>
      Math.abs(x - area.x) < (width + area.width) / 2 &&
      Math.abs(y - area.y) < (height + area.height) / 2,
  );
  let covered = 0;
  for (let sample = 0; near.length && sample < SAMPLES ** 2; sample++) {
    // From edge to edge, less a pixel for rounding, so that a strip along one is noticed.
    const offset = (step: number, side: number) => (step / (SAMPLES - 1) - 0.5) * (side - 2);
    const x = area.x + offset(sample % SAMPLES, area.width);
    const y = area.y + offset(Math.floor(sample / SAMPLES), area.height);
    const inside = (it: Searched) =>
      Math.abs(x - it.x) <= it.width / 2 && Math.abs(y - it.y) <= it.height / 2;
    covered += Number(near.some(inside));
  }
  return covered / SAMPLES ** 2;
}

export function wholeOf({ width, height }: Size): Searched {
  return { x: width / 2, y: height / 2, width, height };
}

/** The centre of the first screenful, row by row and back again, that is not all searched. */
export function nextUnsearched(
  field: Size,
  screen: Size,
  searched: readonly Searched[],
): Point | undefined {
  const centres = (whole: number, seen: number) => {
    if (seen >= whole) return [whole / 2];
    const steps = Math.ceil((whole - seen) / (seen * (1 - OVERLAP)));
    return Array.from(
      { length: steps + 1 },
      (_, step) => seen / 2 + (step * (whole - seen)) / steps,
    );
  };
  const across = centres(field.width, screen.width);
  const width = Math.min(screen.width, field.width);
  const height = Math.min(screen.height, field.height);
  return centres(field.height, screen.height)
    .flatMap((y, row) => (row % 2 ? across.toReversed() : across).map((x) => ({ x, y })))
    .find((centre) => shareSearched({ ...centre, width, height }, searched) < 1);
}
