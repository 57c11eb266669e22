// Marks are drawn afresh for each frame, straight from their arrays. A feature object for each
// would take seconds to build for a heavy infection, and again at every change.
import { asArray } from "ol/color";
import Layer from "ol/layer/Layer";
import type { FrameState } from "ol/Map";
import { CLEARANCE_PX, type Look, type MarkSet, type Place } from "./markers";

/** Past this many in sight, smooth lines cost too much, and pixels are set directly. */
const MOST_STROKED = 400;
const MOST_CAPTIONED = 60;
const CORNER_SHARE = 0.45;

/** From image pixels to the canvas's. */
interface Screen {
  scale: number;
  left: number;
  top: number;
  pixelRatio: number;
}

export class MarkLayer extends Layer {
  private sets: readonly MarkSet[] = [];
  private readonly context: CanvasRenderingContext2D;
  private pixels?: ImageData;
  private readonly colours = new Map<string, { css: string; packed: number }>();

  constructor() {
    super({ render: (frame) => this.draw(frame) });
    const canvas = document.createElement("canvas");
    Object.assign(canvas.style, { position: "absolute", width: "100%", height: "100%" });
    this.context = canvas.getContext("2d") as CanvasRenderingContext2D;
  }

  /** Later sets lie on top. */
  show(sets: readonly MarkSet[]): void {
    this.sets = sets;
    this.changed();
  }

  private draw({ size: [width = 0, height = 0], viewState, pixelRatio }: FrameState) {
    const { canvas } = this.context;
    const [wide, high] = [Math.round(width * pixelRatio), Math.round(height * pixelRatio)];
    if (canvas.width !== wide || canvas.height !== high) {
      Object.assign(canvas, { width: wide, height: high });
      this.pixels = undefined;
    }
    const scale = pixelRatio / viewState.resolution;
    const [x = 0, y = 0] = viewState.center;
    const screen = { scale, pixelRatio, left: x - wide / 2 / scale, top: -y - high / 2 / scale };
    const margin = (CLEARANCE_PX * pixelRatio) / scale;
    const [reachX, reachY] = [wide / 2 / scale + margin, high / 2 / scale + margin];
    const inSight = this.sets.map((set) => ({
      ...set,
      marks: set.marks.filter(
        (mark) =>
          Math.abs(mark.x - x) < reachX + (mark.width ?? 0) / 2 &&
          Math.abs(mark.y + y) < reachY + (mark.height ?? 0) / 2,
      ),
    }));
    const crowds = inSight.filter(({ marks }) => marks.length > MOST_STROKED);
    if (crowds.length) this.drawCrowds(crowds, screen);
    else this.context.clearRect(0, 0, wide, high);
    for (const set of inSight.filter((each) => !crowds.includes(each))) {
      const caption = set.marks.length <= MOST_CAPTIONED ? set.caption : undefined;
      for (const mark of set.marks) this.stroke(mark, set.look(mark), caption?.(mark), screen);
    }
    return canvas;
  }

  /** Outlines only, over a dark halo that shows on any stain. */
  private stroke(mark: Place, look: Look, caption: string | undefined, screen: Screen): void {
    const { context } = this;
    const { scale, pixelRatio } = screen;
    const [x, y] = [(mark.x - screen.left) * scale, (mark.y - screen.top) * scale];
    const half = (size: number | null) =>
      Math.max(((size ?? 0) * scale) / 2, CLEARANCE_PX * pixelRatio);
    const [halfWidth, halfHeight] = [half(mark.width), half(mark.height)];
    context.beginPath();
    trace(context, look.shape, mark.width === null, x, y, halfWidth, halfHeight);
    context.setLineDash(look.dashed ? [5 * pixelRatio, 3 * pixelRatio] : []);
    const [halo, colour] = [this.colour("--mark-halo").css, this.colour(look.token).css];
    for (const [style, extra] of [[halo, 1.5] as const, [colour, 0] as const]) {
      context.strokeStyle = style;
      context.lineWidth = (look.lineWidth + extra) * pixelRatio;
      context.stroke();
    }
    if (!caption) return;
    const [size, top] = [11 * pixelRatio, y + halfHeight + 4 * pixelRatio];
    context.font = `${size}px sans-serif`;
    const width = context.measureText(caption).width + size / 2;
    context.fillStyle = halo;
    context.fillRect(x - width / 2, top, width, 1.3 * size);
    context.fillStyle = colour;
    context.fillText(caption, x - width / 2 + size / 4, top + size);
  }

  /** Plain boxes, which shrink to dots as the crowd thickens so that the picture still shows. */
  private drawCrowds(crowds: MarkSet[], { scale, left, top, pixelRatio }: Screen): void {
    const { width, height } = this.context.canvas;
    this.pixels ??= new ImageData(width, height);
    const pixels = new Uint32Array(this.pixels.data.buffer).fill(0);
    const line = Math.ceil(pixelRatio);
    const fill = (colour: number, x0: number, y0: number, x1: number, y1: number) => {
      const [first, last] = [Math.max(x0, 0), Math.min(x1, width)];
      for (let row = Math.max(y0, 0); row < Math.min(y1, height); row++) {
        for (let column = first; column < last; column++) pixels[row * width + column] = colour;
      }
    };
    for (const { marks, look } of crowds) {
      const spacing = Math.sqrt((width * height) / marks.length);
      const least = Math.max(Math.min(CLEARANCE_PX * pixelRatio, spacing / 6), line);
      for (const mark of marks) {
        const colour = this.colour(look(mark).token).packed;
        const halfWidth = Math.max(((mark.width ?? 0) * scale) / 2, least);
        const halfHeight = Math.max(((mark.height ?? 0) * scale) / 2, least);
        const x0 = Math.round((mark.x - left) * scale - halfWidth);
        const y0 = Math.round((mark.y - top) * scale - halfHeight);
        const x1 = x0 + Math.round(2 * halfWidth);
        const y1 = y0 + Math.round(2 * halfHeight);
        fill(colour, x0, y0, x1, y0 + line);
        fill(colour, x0, y1 - line, x1, y1);
        fill(colour, x0, y0, x0 + line, y1);
        fill(colour, x1 - line, y0, x1, y1);
      }
    }
    this.context.putImageData(this.pixels, 0, 0);
  }

  /** `packed` is one opaque pixel of an ImageData. */
  private colour(token: string) {
    let colour = this.colours.get(token);
    if (!colour) {
      const css = getComputedStyle(document.documentElement).getPropertyValue(token);
      const bytes = new Uint8Array(asArray(css)).fill(255, 3);
      colour = { css, packed: new DataView(bytes.buffer).getUint32(0, true) };
      this.colours.set(token, colour);
    }
    return colour;
  }
}

function trace(
  path: CanvasPath,
  shape: Look["shape"],
  isPoint: boolean,
  x: number,
  y: number,
  halfWidth: number,
  halfHeight: number,
): void {
  if (shape === "outline" && isPoint) path.arc(x, y, halfWidth, 0, 2 * Math.PI);
  else if (shape === "outline" || shape === "box") {
    path.rect(x - halfWidth, y - halfHeight, 2 * halfWidth, 2 * halfHeight);
  } else {
    const inner = 1 - CORNER_SHARE;
    for (const across of [-halfWidth, halfWidth]) {
      for (const down of [-halfHeight, halfHeight]) {
        path.moveTo(x + across * inner, y + down * (shape === "struck" ? inner : 1));
        path.lineTo(x + across, y + down);
        if (shape === "corners") path.lineTo(x + across, y + down * inner);
      }
    }
  }
}
