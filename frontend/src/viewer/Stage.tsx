import { Clock, Maximize, Minus, Plus, RotateCw } from "lucide-react";
import { type ReactNode, useEffect, useEffectEvent, useRef, useState } from "react";
import { t } from "../i18n";
import { useScale } from "../reconstruction/scale";
import type { Field } from "../slides/queries";
import { Button, IconButton } from "../ui/Button";
import { useShortcut } from "../ui/shortcuts";
import { Badge } from "../ui/Status";
import { createStore } from "../ui/store";
import type { OnPress } from "./Dragging";
import { FieldMap } from "./FieldMap";
import type { MarkSet, Place, Point } from "./markers";
import type { Picture } from "./picture";
import { RawValue } from "./RawValue";
import { scaleBar } from "./scale";
import styles from "./Stage.module.css";
import type { Capture } from "./tiles";

export interface StageProps {
  field: Field;
  picture: Picture;
  marks: readonly MarkSet[];
  /** The view jumps here whenever this is another object. */
  inspected?: Place;
  onClick: (point: Point, resolution: number) => void;
  onPress?: OnPress;
  /** Shows a crosshair, for placing something. */
  placing?: boolean;
  /** Joins the zoom buttons. */
  controls?: ReactNode;
  /** Lies over the picture's top edge. */
  children?: ReactNode;
}

const ZOOM_STEP = 2;

/** The pan-and-zoom picture with its controls. Give each field its own, by `key`. */
export function Stage(props: StageProps & { capture: Capture }) {
  const { field, capture, picture, marks, inspected } = props;
  const { layers, viewport } = picture;
  const target = useRef<HTMLDivElement>(null);
  const map = useRef<FieldMap>(null);
  const [pointer] = useState(() => createStore<Point | undefined>(undefined));
  const [resolution, setResolution] = useState(1);
  const [incomplete, setIncomplete] = useState(false);
  const [loading, setLoading] = useState(false);

  const onClick = useEffectEvent(props.onClick);
  const onPress = useEffectEvent((point: Point, at: number) => props.onPress?.(point, at));
  const createMap = useEffectEvent(
    (element: HTMLElement) =>
      new FieldMap(element, capture, {
        onResolution: setResolution,
        onMoveEnd: () => viewport.set({ ...viewport.get(), area: map.current?.visibleArea }),
        onClick: (point, at) => onClick(point, at),
        onPress: (point, at) => onPress(point, at),
        onHover: pointer.set,
        onTileError: () => setIncomplete(true),
        onLoading: setLoading,
      }),
  );
  useEffect(() => {
    map.current = target.current && createMap(target.current);
    return () => map.current?.dispose();
  }, []);
  useEffect(() => {
    const isDrawn = !loading && !incomplete;
    viewport.set({ ...viewport.get(), map: map.current ?? undefined, isDrawn });
    return () => viewport.set({ ...viewport.get(), map: undefined });
  }, [viewport, loading, incomplete]);
  useEffect(() => map.current?.showPictures(layers), [layers]);
  useEffect(() => map.current?.showMarks(marks), [marks]);
  useEffect(() => {
    if (inspected) map.current?.inspect(inspected);
  }, [inspected]);

  const zoomIn = () => map.current?.zoomBy(ZOOM_STEP);
  const zoomOut = () => map.current?.zoomBy(1 / ZOOM_STEP);
  const fit = () => map.current?.fit();
  useShortcut("zoomIn", zoomIn);
  useShortcut("zoomOut", zoomOut);
  useShortcut("fit", fit);

  function reloadPicture() {
    setIncomplete(false);
    map.current?.reloadPictures();
  }

  const { pixelSizeUm, isCalibrated } = useScale(field);
  const scale = scaleBar(resolution, pixelSizeUm, isCalibrated);
  return (
    <div className={styles.stage}>
      <div
        ref={target}
        className={styles.map}
        role="application"
        aria-label={t("Picture of {{name}}", { name: field.name })}
        aria-busy={loading}
        data-placing={props.placing}
        tabIndex={0}
      />
      <div className={styles.top}>
        {props.children}
        {/* A picture that has yet to arrive is as black as dark field. */}
        {loading && (
          <span className={styles.loading}>
            <Badge tone="working" icon={Clock} title={t("Loading the picture")} />
          </span>
        )}
        {incomplete && (
          <div className={styles.incomplete} role="alert">
            {t("Part of the picture did not load.")}
            <Button variant="quiet" icon={RotateCw} onClick={reloadPicture}>
              {t("Reload")}
            </Button>
          </div>
        )}
      </div>
      <div className={styles.bar}>
        <div className={styles.scale}>
          <span>{scale.text}</span>
          <div role="img" aria-label={t("Scale bar")} style={{ width: scale.widthPx }} />
        </div>
        <RawValue field={field} light={picture.light} usePointer={pointer.useValue} />
        {props.controls}
        <IconButton icon={Minus} label={t("Zoom out")} onClick={zoomOut} />
        <IconButton icon={Plus} label={t("Zoom in")} onClick={zoomIn} />
        <IconButton icon={Maximize} label={t("Show the whole field")} onClick={fit} />
      </div>
    </div>
  );
}
