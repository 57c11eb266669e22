// What a press on the picture drags out: a new box, or another place or size for a label.
import { contains, halfSize, type Place, type Point } from "../viewer/markers";

type Size = { width: number; height: number };
export type ShapeAt = (pointer: Point) => Place;

/** How near to a corner a press takes hold of it, on screen. */
const GRIP_PX = 10;

export function within({ x, y }: Point, { width, height }: Size): Point {
  const kept = (value: number, most: number) => Math.max(0, Math.min(value, most));
  return { x: kept(x, width), y: kept(y, height) };
}

export function boxFrom(anchor: Point, field: Size): ShapeAt {
  const from = within(anchor, field);
  return (pointer) => {
    const to = within(pointer, field);
    const [width, height] = [Math.abs(to.x - from.x), Math.abs(to.y - from.y)];
    return { x: (from.x + to.x) / 2, y: (from.y + to.y) / 2, width, height };
  };
}

/** A press on a box's corner resizes it, and any other on the label moves it. */
export function reshaping(place: Place, press: Point, resolution: number, field: Size) {
  const { x, y, width, height } = place;
  const [halfWidth, halfHeight] = halfSize(place, resolution);
  const fromCorner = Math.hypot(
    Math.abs(press.x - x) - halfWidth,
    Math.abs(press.y - y) - halfHeight,
  );
  if (width !== null && height !== null && fromCorner <= GRIP_PX * resolution) {
    const across = (Math.sign(press.x - x) * width) / 2;
    const down = (Math.sign(press.y - y) * height) / 2;
    return boxFrom({ x: x - across, y: y - down }, field);
  }
  if (!contains(place, press, resolution)) return undefined;
  return (pointer: Point): Place => ({
    ...within({ x: x + pointer.x - press.x, y: y + pointer.y - press.y }, field),
    width,
    height,
  });
}
