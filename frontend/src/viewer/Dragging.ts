import PointerInteraction from "ol/interaction/Pointer";
import type MapBrowserEvent from "ol/MapBrowserEvent";
import type { Place, Point } from "./markers";

/** What a drag makes: the shape to draw as the pointer moves, and what to do with the last one. */
export interface Drag {
  shapeAt: (pointer: Point) => Place;
  onEnd: (shape: Place) => void;
}

/** Gives undefined to let the press pan the picture. */
export type OnPress = (pointer: Point, resolution: number) => Drag | undefined;

export function pointOf({ coordinate: [x = 0, y = 0] }: MapBrowserEvent): Point {
  return { x, y: -y };
}

/** Drags with one pointer. A second finger gives the gesture back to panning and pinching. */
export class Dragging extends PointerInteraction {
  private drag?: Drag;
  private shape?: Place;

  constructor(
    private readonly onPress: OnPress,
    private readonly onShape: (shape: Place | undefined) => void,
  ) {
    super();
  }

  protected override handleDownEvent(event: MapBrowserEvent<PointerEvent>): boolean {
    const isPlain = this.getPointerCount() === 1 && event.originalEvent.button === 0;
    const resolution = event.map.getView().getResolution() ?? 1;
    this.drag = isPlain ? this.onPress(pointOf(event), resolution) : undefined;
    return this.drag !== undefined;
  }

  protected override handleDragEvent(event: MapBrowserEvent<PointerEvent>): void {
    if (this.getPointerCount() > 1) this.drag = undefined;
    this.shape = this.drag?.shapeAt(pointOf(event));
    this.onShape(this.shape);
  }

  protected override handleUpEvent(): boolean {
    if (this.shape) this.drag?.onEnd(this.shape);
    this.drag = this.shape = undefined;
    this.onShape(undefined);
    return false;
  }
}
