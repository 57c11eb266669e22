import { useQuery } from "@tanstack/react-query";
import { useMemo } from "react";
import { answer, api } from "../api/client";
import type { Field } from "../slides/queries";
import type { Finding } from "../viewer/findings";
import { fetchLabels, type Label } from "../viewer/labels";
import { type Cell, standingLabel } from "./judging";
import type { Workspace } from "./workspace";

/** One field's labels as they stand now, and which of them speak for which findings. */
export function useFieldCells(workspace: Workspace, field: Field, findings: Finding[]) {
  const { slide, labels: live, changes } = workspace;
  const listing = useQuery({
    queryKey: ["labelling", live.key, field.id],
    queryFn: async () => {
      const { cursor, labels } = await fetchLabels(field.id);
      live.listedAt(cursor);
      return new Map(labels.map((label) => [label.id, label]));
    },
    staleTime: Infinity,
  });
  const listed = useMemo(() => listing.data ?? new Map<string, Label>(), [listing.data]);
  const labels = useMemo(() => {
    const all = new Map(listed);
    for (const label of changes.values()) if (label.field === field.id) all.set(label.id, label);
    return [...all.values()].filter((label) => !label.deleted);
  }, [listed, changes, field.id]);

  // A label that was imported, or made on an earlier analysis, speaks for the finding in its place.
  const params = { path: { id: slide.id }, query: { field: field.id } };
  const matching = useQuery({
    queryKey: ["verdicts", params, field.analysis?.id],
    queryFn: () => answer(api.GET("/api/v1/slides/{id}/verdicts/", { params })),
    enabled: findings.length > 0 && listing.isSuccess,
  });
  const matches = useMemo(
    () => new Map(matching.data?.map(({ finding, label }) => [finding, label])),
    [matching.data],
  );
  const labelOf = ({ id }: Finding) =>
    standingLabel(matches.get(id) ?? id, changes, listed) ?? standingLabel(id, changes, listed);

  /** By the id of its finding or of its label. */
  function cellOf(id: string | undefined): Cell | undefined {
    if (!id) return undefined;
    const finding = findings.find((each) => each.id === id || matches.get(each.id) === id);
    const label = finding ? labelOf(finding) : standingLabel(id, changes, listed);
    if (!finding && label?.field !== field.id) return undefined;
    return { id: finding?.id ?? id, field: field.id, finding, label };
  }
  // Until both have come, a verdict could be given on a cell that already has one.
  const isKnown = listing.isSuccess && (!findings.length || matching.data !== undefined);
  return { labels, labelOf, cellOf, isKnown, error: listing.error ?? matching.error };
}
