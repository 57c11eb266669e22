import TileLayer from "ol/layer/Tile";
import type Projection from "ol/proj/Projection";
import ImageTile from "ol/source/ImageTile";
import TileGrid from "ol/tilegrid/TileGrid";
import type { Area } from "./markers";
import type { Tiles } from "./tiles";

/** The map's y axis points up, so a pixel at (x, y) lies at (x, -y). */
export function extentOf({ left, top, width, height }: Area): number[] {
  return [left, -top - height, left + width, -top];
}

export class TilesLayer extends TileLayer<ImageTile> {
  private shown?: Tiles;

  constructor(
    private readonly projection: Projection,
    private readonly onError: () => void,
  ) {
    super();
  }

  show(tiles: Tiles | undefined): void {
    const before = this.shown;
    this.shown = tiles;
    this.setVisible(tiles !== undefined);
    if (!tiles) return;
    this.setOpacity(tiles.opacity);
    if (!before || gridOf(before) !== gridOf(tiles)) this.reload();
    // Under another light, the old tiles stay up until the new ones arrive.
    else if (before.address(0, 0, 0) !== tiles.address(0, 0, 0)) {
      this.getSource()?.setUrl(urlsOf(tiles));
    }
  }

  reload(): void {
    const tiles = this.shown;
    if (!tiles) return;
    const { levels, scale, tilePixels } = tiles;
    const source = new ImageTile({
      projection: this.projection,
      tileGrid: new TileGrid({
        extent: extentOf(tiles),
        resolutions: Array.from({ length: levels }, (_, zoom) => scale * 2 ** (levels - 1 - zoom)),
        tileSize: tilePixels,
      }),
      url: urlsOf(tiles),
      wrapX: false,
      transition: 0,
      // Between two levels take the finer: a parasite is only a few pixels across.
      zDirection: -1,
    });
    source.on("tileloaderror", this.onError);
    // The extent clips the padding of the tiles at the edge.
    this.setExtent(extentOf(tiles));
    this.setSource(source);
  }
}

function gridOf(tiles: Tiles): string {
  return [...extentOf(tiles), tiles.levels, tiles.scale, tiles.tilePixels].join();
}

/** OpenLayers counts its zooms from the coarsest. */
function urlsOf({ address, levels }: Tiles) {
  return (zoom: number, column: number, row: number) => address(levels - 1 - zoom, column, row);
}
