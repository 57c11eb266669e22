import { skipToken, useQuery } from "@tanstack/react-query";
import { allPages, api, type Schemas } from "../api/client";
import type { Field } from "../slides/queries";

export type Finding = Schemas["Finding"];
type Label = Schemas["Label"];

const LARGEST_PAGE = 10_000;

/** All that were kept, best first, so that the slider needs no request. */
export function useFindings(field: Field) {
  const analysis = field.state === "analysed" ? field.analysis?.id : undefined;
  const query = { analysis, min_score: 0, page_size: LARGEST_PAGE };
  return useQuery({
    queryKey: ["findings", analysis],
    queryFn: analysis
      ? () =>
          allPages((page) =>
            api.GET("/api/v1/findings/", { params: { query: { ...query, page } } }),
          )
      : skipToken,
    staleTime: Infinity,
  });
}

export function useLabels(field: Field) {
  const query = { field: field.id, page_size: LARGEST_PAGE };
  return useQuery({
    queryKey: ["labels", field.id, field.label_count],
    queryFn: field.label_count
      ? () =>
          allPages((page) => api.GET("/api/v1/labels/", { params: { query: { ...query, page } } }))
      : skipToken,
  });
}

/** A label with no place covers its whole field. */
export function isPlaced(label: Label): label is Label & { x: number; y: number } {
  return label.x !== null && label.y !== null;
}
