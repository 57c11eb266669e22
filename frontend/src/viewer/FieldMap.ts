import Feature from "ol/Feature";
import Point from "ol/geom/Point";
import { defaults as defaultInteractions } from "ol/interaction/defaults";
import KeyboardPan from "ol/interaction/KeyboardPan";
import TileLayer from "ol/layer/Tile";
import VectorLayer from "ol/layer/Vector";
import VectorImageLayer from "ol/layer/VectorImage";
import OpenLayersMap from "ol/Map";
import Projection from "ol/proj/Projection";
import VectorSource from "ol/source/Vector";
import View from "ol/View";
import { halfSize, type Mark, markerStyles } from "./markers";
import { extentOf, type Capture, type TileAddress, tileSource } from "./tiles";

/** Resolutions are in image pixels to one screen pixel. */
const FINEST_RESOLUTION = 1 / 16;
const FIT_MARGIN_PX = 8;
const INSPECTED_SIZE_PX = 120;
const MOVE_MS = matchMedia("(prefers-reduced-motion: reduce)").matches ? 0 : 150;

interface Listeners {
  onResolution: (resolution: number) => void;
  onPick: (finding: Mark | undefined) => void;
  onTileError: () => void;
  onLoading: (loading: boolean) => void;
}

/** One field's picture and markers. All that knows of OpenLayers is here or imported here. */
export class FieldMap {
  private readonly map: OpenLayersMap;
  private readonly view: View;
  private readonly picture: TileLayer;
  /** Until the user zooms, the field follows the size of its pane. */
  private fittedResolution?: number;
  private readonly marks = {
    labels: new VectorSource(),
    findings: new VectorSource(),
    selected: new VectorSource(),
  };

  constructor(
    target: HTMLElement,
    private readonly capture: Capture,
    private readonly listeners: Listeners,
  ) {
    const extent = extentOf(capture);
    this.view = new View({
      projection: new Projection({ code: "field", units: "pixels", extent }),
      extent,
      constrainOnlyCenter: true,
      enableRotation: false,
      minResolution: FINEST_RESOLUTION,
      maxResolution: Math.max(capture.width, capture.height, 200) / 200,
    });
    // The extent clips the padding of the tiles at the edge.
    this.picture = new TileLayer({ extent });
    const styles = markerStyles();
    this.map = new OpenLayersMap({
      target,
      view: this.view,
      controls: [],
      // The page's shortcuts zoom, wherever the focus is.
      interactions: defaultInteractions({ keyboard: false }).extend([new KeyboardPan()]),
      layers: [
        this.picture,
        new VectorImageLayer({ source: this.marks.labels, style: styles.label }),
        new VectorImageLayer({ source: this.marks.findings, style: styles.finding }),
        new VectorLayer({
          source: this.marks.selected,
          style: styles.selected,
          updateWhileAnimating: true,
        }),
      ],
    });
    this.view.on("change:resolution", () => listeners.onResolution(this.resolution));
    this.map.on("click", ({ coordinate }) => listeners.onPick(this.findingAt(coordinate)));
    this.map.on("loadstart", () => listeners.onLoading(true));
    this.map.on("loadend", () => listeners.onLoading(false));
    this.map.on("change:size", () => {
      if (this.resolution === this.fittedResolution) this.fit(0);
    });
    this.fit(0);
  }

  showPicture(address: TileAddress): void {
    const source = tileSource(this.capture, this.view.getProjection(), address);
    source.on("tileloaderror", this.listeners.onTileError);
    this.picture.setSource(source);
  }

  showMarks(layer: keyof FieldMap["marks"], marks: readonly Mark[]): void {
    this.marks[layer].clear(true);
    this.marks[layer].addFeatures(
      marks.map((mark) => new Feature({ geometry: new Point([mark.x, -mark.y]), mark })),
    );
  }

  /** Centres a mark, and zooms in if it would be too small to judge. */
  inspect(mark: Mark): void {
    const size = 2 * Math.max(...halfSize(mark, 1));
    this.view.cancelAnimations();
    this.view.animate({
      center: [mark.x, -mark.y],
      resolution: Math.min(this.resolution, size / INSPECTED_SIZE_PX),
      duration: MOVE_MS,
    });
  }

  zoomBy(factor: number): void {
    this.view.animate({ resolution: this.resolution / factor, duration: MOVE_MS });
  }

  fit(duration = MOVE_MS): void {
    this.view.fit(extentOf(this.capture), {
      padding: Array<number>(4).fill(FIT_MARGIN_PX),
      duration,
      callback: (completed) => {
        if (completed) this.fittedResolution = this.resolution;
      },
    });
  }

  dispose(): void {
    this.map.dispose();
  }

  private get resolution(): number {
    return this.view.getResolution() ?? 1;
  }

  private findingAt([x = 0, y = 0]: number[]): Mark | undefined {
    const nearest = this.marks.findings.getClosestFeatureToCoordinate([x, y]);
    if (!nearest) return undefined;
    const mark = nearest.get("mark") as Mark;
    const [halfWidth, halfHeight] = halfSize(mark, this.resolution);
    const inside = Math.abs(x - mark.x) <= halfWidth && Math.abs(-y - mark.y) <= halfHeight;
    return inside ? mark : undefined;
  }
}
