import { defaults as defaultInteractions } from "ol/interaction/defaults";
import KeyboardPan from "ol/interaction/KeyboardPan";
import OpenLayersMap from "ol/Map";
import Projection from "ol/proj/Projection";
import View from "ol/View";
import { Dragging, type OnPress, pointOf } from "./Dragging";
import { type Area, markSet, type MarkSet, type Place, type Point, SELECTED } from "./markers";
import { MarkLayer } from "./MarkLayer";
import type { Capture, Tiles } from "./tiles";
import { extentOf, TilesLayer } from "./TilesLayer";

/** Resolutions are in image pixels to one screen pixel. */
const FINEST_RESOLUTION = 1 / 16;
const FIT_MARGIN_PX = 8;
const INSPECTED_SIZE_PX = 120;
const INSPECTED_POINT_RESOLUTION = 1 / 3;
/** A click by an unsteady hand or a finger is still a click. */
const CLICK_TOLERANCE_PX = 4;
const MOVE_MS = matchMedia("(prefers-reduced-motion: reduce)").matches ? 0 : 150;

interface Listeners {
  onResolution: (resolution: number) => void;
  onMoveEnd: () => void;
  onClick: (point: Point, resolution: number) => void;
  onPress: OnPress;
  onHover: (point: Point) => void;
  onTileError: () => void;
  onLoading: (loading: boolean) => void;
}

/** One field's pictures and markers. All that knows of OpenLayers is here or imported here. */
export class FieldMap {
  private readonly map: OpenLayersMap;
  private readonly view: View;
  private readonly extent: number[];
  private readonly pictures: TilesLayer[] = [];
  private readonly marks = new MarkLayer();
  private sets: readonly MarkSet[] = [];
  /** Until the user zooms, the field follows the size of its pane. */
  private fittedResolution?: number;

  constructor(
    target: HTMLElement,
    { width, height }: Pick<Capture, "width" | "height">,
    private readonly listeners: Partial<Listeners>,
  ) {
    const extent = (this.extent = extentOf({ left: 0, top: 0, width, height }));
    this.view = new View({
      projection: new Projection({ code: "field", units: "pixels", extent }),
      extent,
      constrainOnlyCenter: true,
      enableRotation: false,
      minResolution: FINEST_RESOLUTION,
      maxResolution: Math.max(width, height, 200) / 200,
    });
    const dragging = new Dragging(
      (...press) => listeners.onPress?.(...press),
      (shape) => this.marks.show([...this.sets, markSet(shape ? [shape] : [], () => SELECTED)]),
    );
    this.map = new OpenLayersMap({
      target,
      view: this.view,
      controls: [],
      // The page's shortcuts zoom, wherever the focus is. Two quick clicks are two labels.
      interactions: defaultInteractions({ keyboard: false, doubleClickZoom: false }).extend([
        new KeyboardPan(),
        dragging,
      ]),
      moveTolerance: CLICK_TOLERANCE_PX,
      layers: [this.marks],
    });
    this.view.on("change:resolution", () => listeners.onResolution?.(this.resolution));
    this.map.on("click", (event) => listeners.onClick?.(pointOf(event), this.resolution));
    this.map.on("click", (event) => listeners.onHover?.(pointOf(event)));
    this.map.on("pointermove", (event) => listeners.onHover?.(pointOf(event)));
    this.map.on("moveend", () => listeners.onMoveEnd?.());
    this.map.on("loadstart", () => listeners.onLoading?.(true));
    this.map.on("loadend", () => listeners.onLoading?.(false));
    this.map.on("change:size", () => {
      if (this.resolution === this.fittedResolution) this.fit(0);
    });
    this.fit(0);
  }

  /** From the bottom up. Each keeps its place in the list, which may be empty. */
  showPictures(pictures: readonly (Tiles | undefined)[]): void {
    pictures.forEach((tiles, index) => {
      if (!this.pictures[index]) {
        this.pictures[index] = new TilesLayer(this.view.getProjection(), () =>
          this.listeners.onTileError?.(),
        );
        this.map.getLayers().insertAt(index, this.pictures[index]);
      }
      this.pictures[index].show(tiles);
    });
  }

  reloadPictures(): void {
    this.pictures.forEach((picture) => picture.reload());
  }

  showMarks(sets: readonly MarkSet[]): void {
    this.sets = sets;
    this.marks.show(sets);
  }

  /** Jumps to a place, and zooms in if it would be too small to judge. */
  inspect(place: Place): void {
    const size = Math.max(place.width ?? 0, place.height ?? 0);
    const needed = size ? size / INSPECTED_SIZE_PX : INSPECTED_POINT_RESOLUTION;
    this.jumpTo(place, Math.min(this.resolution, needed));
  }

  jumpTo({ x, y }: Point, resolution = this.resolution): void {
    this.view.cancelAnimations();
    this.view.setResolution(resolution);
    this.view.setCenter([x, -y]);
  }

  zoomBy(factor: number): void {
    this.view.animate({ resolution: this.resolution / factor, duration: MOVE_MS });
  }

  fit(duration = MOVE_MS): void {
    this.view.fit(this.extent, {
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

  get resolution(): number {
    return this.view.getResolution() ?? 1;
  }

  /** What the pane shows, which may reach past the field. */
  get visibleArea(): Area {
    const [left = 0, bottom = 0, right = 0, top = 0] = this.view.calculateExtent();
    return { left, top: -top, width: right - left, height: top - bottom };
  }
}
