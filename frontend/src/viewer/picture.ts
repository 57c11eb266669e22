import { useQuery } from "@tanstack/react-query";
import { useMemo, useState } from "react";
import { withQuery } from "../annotation/addresses";
import type { Field } from "../slides/queries";
import { createStore } from "../ui/store";
import type { FieldMap } from "./FieldMap";
import { type Choice, lightingOf, type LightQuery, lightsQuery } from "./lighting";
import type { Area } from "./markers";
import { useSettled } from "./settled";
import { type Tiles, tilesOf } from "./tiles";

/** Black and white in raw values. What is left out is automatic. */
export type Contrast = { low?: number; high?: number; gamma?: number };

interface Viewport {
  map?: FieldMap;
  /** Where the view last came to rest. */
  area?: Area;
  /** Whether every tile in sight has arrived. */
  isDrawn?: boolean;
}

const SETTLE_MS = 60;

export type Picture = ReturnType<typeof usePicture>;

/** How a field is shown: its light, contrast and overlays. They carry over from field to field. */
export function usePicture(field: Field) {
  const { id, capture } = field;
  const [viewport] = useState(() => createStore<Viewport>({}));
  const [choice, setChoice] = useState<Choice>({});
  const [isRaw, setRaw] = useState(false);
  const [contrasts, setContrasts] = useState<Record<string, Contrast>>({});
  const [reconstruction, setReconstruction] = useState<Tiles>();
  const [probability, setProbability] = useState<Tiles>();

  const lights = useQuery(lightsQuery(field));
  const lighting = lightingOf(field, choice, lights.data?.presets ?? {});
  const light: LightQuery = lighting?.query ?? (capture?.is_reconstructed ? { raw: isRaw } : {});
  // Raw values mean something else under another light, or from another camera.
  const kind = JSON.stringify([light, capture?.dtype]);
  const contrast = contrasts[kind] ?? {};
  const wanted = withQuery("", { ...light, ...contrast });
  const [settledId, settled] = useSettled(`${id} ${wanted}`, SETTLE_MS).split(" ");
  const query = settledId === id ? settled : wanted;
  const layers = useMemo(() => {
    const address = (...tile: number[]) => `/api/v1/fields/${id}/tiles/${tile.join("/")}/${query}`;
    return [capture ? tilesOf(capture, address) : undefined, reconstruction, probability];
  }, [id, capture, query, reconstruction, probability]);

  return {
    layers,
    viewport,
    view: () => viewport.get().map?.visibleArea ?? { left: 0, top: 0, width: 1, height: 1 },
    lighting,
    light,
    contrast,
    isRaw,
    setRaw,
    setChoice,
    setContrast: (next: Contrast) => setContrasts({ ...contrasts, [kind]: next }),
    setReconstruction,
    setProbability,
  };
}
