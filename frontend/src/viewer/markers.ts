import type { FeatureLike } from "ol/Feature";
import Circle from "ol/geom/Circle";
import type Geometry from "ol/geom/Geometry";
import MultiLineString from "ol/geom/MultiLineString";
import Stroke from "ol/style/Stroke";
import Style from "ol/style/Style";

/** A place in image pixels, counted from the top-left corner. A point label has no size. */
export interface Mark {
  id: string;
  x: number;
  y: number;
  width: number | null;
  height: number | null;
}

/** On screen, no marker comes closer than this to its object, however far out the zoom. */
const CLEARANCE_PX = 9;

export function halfSize(mark: Mark, resolution: number): [number, number] {
  const half = (size: number | null) => Math.max((size ?? 0) / 2, CLEARANCE_PX * resolution);
  return [half(mark.width), half(mark.height)];
}

/** Four corners, each running `reach` of the way to the middle of its sides: 1 closes the box. */
function corners(mark: Mark, resolution: number, reach: number): Geometry {
  const [halfWidth, halfHeight] = halfSize(mark, resolution);
  const at = (across: number, down: number) => [
    mark.x + across * halfWidth,
    -(mark.y + down * halfHeight),
  ];
  return new MultiLineString(
    [-1, 1].flatMap((across) =>
      [-1, 1].map((down) => [
        at(across * (1 - reach), down),
        at(across, down),
        at(across, down * (1 - reach)),
      ]),
    ),
  );
}

function ring(mark: Mark, resolution: number): Geometry {
  return new Circle([mark.x, -mark.y], 0.85 * Math.max(...halfSize(mark, resolution)));
}

/** Outlines only, over a dark halo that shows on any stain. */
function outline(
  shape: (mark: Mark, resolution: number) => Geometry,
  token: string,
  width: number,
) {
  const tokens = getComputedStyle(document.documentElement);
  const strokes = [
    new Stroke({ color: tokens.getPropertyValue("--mark-halo"), width: width + 1.5 }),
    new Stroke({ color: tokens.getPropertyValue(token), width }),
  ];
  return (feature: FeatureLike, resolution: number) => {
    const geometry = shape(feature.get("mark") as Mark, resolution);
    return strokes.map((stroke, zIndex) => new Style({ geometry, stroke, zIndex }));
  };
}

/** Findings and labels differ in shape as well as colour. */
export function markerStyles() {
  return {
    finding: outline((mark, resolution) => corners(mark, resolution, 0.45), "--mark-finding", 2),
    selected: outline((mark, resolution) => corners(mark, resolution, 1), "--mark-finding", 3),
    label: outline(ring, "--mark-label", 1.5),
  };
}
