import { useMutation, useQuery } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import { answer, api, queryClient } from "../api/client";
import { t } from "../i18n";
import { ErrorNotice } from "../ui/Form";
import { useShortcut } from "../ui/shortcuts";
import { LayerSwitch } from "./LayerSwitch";
import { type Capture, type Tiles, tilesOf } from "./tiles";

interface Props {
  analysisId: string;
  capture: Capture;
  onChange: (tiles: Tiles | undefined) => void;
}

const POLL_MS = 1000;

/** Lays the model's probability for each pixel over the field. A worker computes it when asked. */
export function ProbabilitySwitch({ analysisId, capture, onChange }: Props) {
  const [on, setOn] = useState(false);
  const [opacity, setOpacity] = useState(0.6);
  const params = { path: { id: analysisId } };
  const queryKey = ["probability", analysisId];
  const map = useQuery({
    queryKey,
    queryFn: () => answer(api.GET("/api/v1/analyses/{id}/map/", { params })),
    refetchInterval: ({ state }) =>
      on && ["queued", "running"].includes(state.data?.job?.state ?? "") && POLL_MS,
  }).data;
  const { mutate: compute, error } = useMutation({
    mutationFn: (id: string) =>
      answer(api.POST("/api/v1/analyses/{id}/map/", { params: { path: { id } } })),
    onSuccess: (state, id) => queryClient.setQueryData(["probability", id], state),
  });
  const [available, job] = [map?.available, map?.job];
  const isReady = job?.state === "succeeded";

  useEffect(() => {
    if (on && available && !isReady) compute(analysisId);
  }, [on, available, isReady, analysisId, compute]);
  useEffect(() => {
    const address = (...tile: number[]) => `/api/v1/analyses/${analysisId}/map/${tile.join("/")}/`;
    onChange(on && isReady ? tilesOf(capture, address, opacity) : undefined);
    return () => onChange(undefined);
  }, [on, isReady, analysisId, capture, opacity, onChange]);
  useShortcut("probability", () => setOn(!on));
  if (!available) return null;

  return (
    <section>
      <LayerSwitch layer="probability" on={on} onChange={setOn} />
      {on && isReady && (
        <label className="stack tight">
          <small>{t("Clear is 0, orange is doubt, and yellow is 1. Opacity:")}</small>
          <input
            type="range"
            min={0.1}
            max={1}
            step={0.1}
            value={opacity}
            onChange={(event) => setOpacity(event.target.valueAsNumber)}
          />
        </label>
      )}
      {on && !isReady && (
        <small role="status">
          {job?.reason || t("Not shown yet: a worker is computing it, after any training.")}
        </small>
      )}
      <ErrorNotice error={error} />
    </section>
  );
}
