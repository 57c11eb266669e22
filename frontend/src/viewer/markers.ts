// Places on a field, in image pixels counted from the top-left corner.
export interface Point {
  x: number;
  y: number;
}

export interface Area {
  left: number;
  top: number;
  width: number;
  height: number;
}

/** x and y are its centre. A point has no size. */
export interface Place extends Point {
  width: number | null;
  height: number | null;
}

/** Kinds of mark differ in shape as well as colour. An outline is a ring, or the mark's own box. */
export interface Look {
  /** The name of a colour in tokens.css. */
  token: string;
  shape: "corners" | "box" | "outline" | "struck";
  dashed?: boolean;
  lineWidth: number;
}

export interface MarkSet {
  marks: readonly Place[];
  look: (mark: Place) => Look;
  /** Written below each mark while few are in sight. */
  caption?: (mark: Place) => string;
}

export function markSet<Kind extends Place>(
  marks: readonly Kind[],
  look: (mark: Kind) => Look,
  caption?: (mark: Kind) => string,
): MarkSet {
  return { marks, look, caption } as unknown as MarkSet;
}

export const FINDING: Look = { token: "--mark-finding", shape: "corners", lineWidth: 2 };
export const SELECTED: Look = { token: "--mark-finding", shape: "box", lineWidth: 3 };

/** On screen, no marker comes closer than this to its object, unless it is in a crowd. */
export const CLEARANCE_PX = 9;

/** `resolution` is in image pixels to one screen pixel. */
export function halfSize(place: Place, resolution: number): [number, number] {
  const half = (size: number | null) => Math.max((size ?? 0) / 2, CLEARANCE_PX * resolution);
  return [half(place.width), half(place.height)];
}

export function contains(place: Place, { x, y }: Point, resolution: number): boolean {
  const [halfWidth, halfHeight] = halfSize(place, resolution);
  return Math.abs(x - place.x) <= halfWidth && Math.abs(y - place.y) <= halfHeight;
}

/** Of the marks that lie round a point, the one whose centre is nearest. */
export function markAt<Kind extends Place>(
  marks: readonly Kind[],
  point: Point,
  resolution: number,
): Kind | undefined {
  const distance = (mark: Place) => Math.hypot(mark.x - point.x, mark.y - point.y);
  return marks
    .filter((mark) => contains(mark, point, resolution))
    .sort((one, other) => distance(one) - distance(other))[0];
}
