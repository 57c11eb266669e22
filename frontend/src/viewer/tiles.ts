import type Projection from "ol/proj/Projection";
import ImageTile from "ol/source/ImageTile";
import TileGrid from "ol/tilegrid/TileGrid";
import type { Field } from "../slides/queries";

export type Capture = NonNullable<Field["capture"]>;
export type TileAddress = (level: number, column: number, row: number) => string;

/** The map's y axis points up, so a pixel at (x, y) lies at (x, -y). */
export function extentOf({ width, height }: Capture): number[] {
  return [0, -height, width, 0];
}

export function tileSource(capture: Capture, projection: Projection, address: TileAddress) {
  // The server counts levels from the finest, and OpenLayers its zooms from the coarsest.
  const levelAt = (zoom: number) => capture.levels.length - 1 - zoom;
  return new ImageTile({
    projection,
    tileGrid: new TileGrid({
      extent: extentOf(capture),
      resolutions: capture.levels.map((_, zoom) => 2 ** levelAt(zoom)),
      tileSize: capture.tile_pixels,
    }),
    url: (zoom, column, row) => address(levelAt(zoom), column, row),
    wrapX: false,
    transition: 0,
    // Between two levels take the finer: a parasite is only a few pixels across.
    zDirection: -1,
  });
}
