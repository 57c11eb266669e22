import { Clock, Maximize, Minus, Plus, RotateCw } from "lucide-react";
import { type ReactNode, useEffect, useEffectEvent, useRef, useState } from "react";
import { Button, IconButton } from "../ui/Button";
import { useShortcut } from "../ui/shortcuts";
import { Badge } from "../ui/Status";
import { FieldMap } from "./FieldMap";
import type { Mark } from "./markers";
import { scaleBar } from "./scale";
import styles from "./Stage.module.css";
import type { Capture, TileAddress } from "./tiles";

interface Props {
  name: string;
  capture: Capture;
  tileAddress: TileAddress;
  findings: readonly Mark[];
  labels: readonly Mark[];
  selected: Mark | undefined;
  markSelected: boolean;
  onPick: (finding: Mark | undefined) => void;
  /** Joins the zoom buttons. */
  controls: ReactNode;
  /** Lies over the picture's top edge. */
  children: ReactNode;
}

const ZOOM_STEP = 2;

/** The pan-and-zoom picture with its controls. Give each field its own, by `key`. */
export function Stage(props: Props) {
  const { name, tileAddress, findings, labels, selected, markSelected } = props;
  const target = useRef<HTMLDivElement>(null);
  const map = useRef<FieldMap>(null);
  const [resolution, setResolution] = useState(1);
  const [incomplete, setIncomplete] = useState(false);
  const [loading, setLoading] = useState(false);

  const onPick = useEffectEvent(props.onPick);
  const createMap = useEffectEvent(
    (element: HTMLElement) =>
      new FieldMap(element, props.capture, {
        onResolution: setResolution,
        onPick: (finding) => onPick(finding),
        onTileError: () => setIncomplete(true),
        onLoading: setLoading,
      }),
  );
  useEffect(() => {
    map.current = target.current && createMap(target.current);
    return () => map.current?.dispose();
  }, []);
  useEffect(() => map.current?.showPicture(tileAddress), [tileAddress]);
  useEffect(() => map.current?.showMarks("findings", findings), [findings]);
  useEffect(() => map.current?.showMarks("labels", labels), [labels]);
  useEffect(
    () => map.current?.showMarks("selected", selected && markSelected ? [selected] : []),
    [selected, markSelected],
  );
  useEffect(() => {
    if (selected) map.current?.inspect(selected);
  }, [selected]);

  const zoomIn = () => map.current?.zoomBy(ZOOM_STEP);
  const zoomOut = () => map.current?.zoomBy(1 / ZOOM_STEP);
  const fit = () => map.current?.fit();
  useShortcut("zoomIn", zoomIn);
  useShortcut("zoomOut", zoomOut);
  useShortcut("fit", fit);

  function reloadPicture() {
    setIncomplete(false);
    map.current?.showPicture(tileAddress);
  }

  const scale = scaleBar(resolution, props.capture.optics.pixel_size_um ?? null);
  return (
    <div className={styles.stage}>
      <div
        ref={target}
        className={styles.map}
        role="application"
        aria-label={`Picture of ${name}`}
        tabIndex={0}
      />
      <div className={styles.top}>
        {props.children}
        {/* A picture that has yet to arrive is as black as dark field. */}
        {loading && (
          <span className={styles.loading}>
            <Badge tone="working" icon={Clock} title="Loading the picture" />
          </span>
        )}
        {incomplete && (
          <div className={styles.incomplete} role="alert">
            Part of the picture did not load.
            <Button variant="quiet" icon={RotateCw} onClick={reloadPicture}>
              Reload
            </Button>
          </div>
        )}
      </div>
      <div className={styles.bar}>
        <div className={styles.scale}>
          <span>{scale.text}</span>
          <div role="img" aria-label="Scale bar" style={{ width: scale.widthPx }} />
        </div>
        {props.controls}
        <IconButton icon={Minus} label="Zoom out" onClick={zoomOut} />
        <IconButton icon={Plus} label="Zoom in" onClick={zoomIn} />
        <IconButton icon={Maximize} label="Show the whole field" onClick={fit} />
      </div>
    </div>
  );
}
