import { useQuery } from "@tanstack/react-query";
import { useMemo } from "react";
import { answer, api, type Schemas } from "../api/client";
import type { paths } from "../api/schema";
import { labelOfSides, sidesById } from "../viewer/labels";
import { type Cell, standingLabel } from "./judging";
import type { Workspace } from "./workspace";

export type Standing = Schemas["GalleryCell"]["standing"];
export type GalleryQuery = NonNullable<
  paths["/api/v1/slides/{id}/gallery/"]["get"]["parameters"]["query"]
>;
export type GalleryCell = Cell & { standing: Standing; listedAs: Standing };

/** The cells keep their places while they are judged: only their verdicts are live. */
export function useGallery(workspace: Workspace, query: GalleryQuery) {
  const { slide, labels, changes, healthyClasses } = workspace;
  const listing = useQuery({
    queryKey: ["gallery", labels.key, query],
    queryFn: async () => {
      const params = { path: { id: slide.id }, query };
      const gallery = await answer(api.GET("/api/v1/slides/{id}/gallery/", { params }));
      labels.listedAt(gallery.cursor);
      return { ...gallery, analysed: slide.analysed_field_count };
    },
    staleTime: Infinity,
    gcTime: 0,
  });
  const { data } = listing;
  const listed = useMemo(
    () => new Map([...sidesById(data?.labels ?? [])].map(([id, it]) => [id, labelOfSides(it)])),
    [data],
  );
  const cells = useMemo(
    () =>
      (data?.cells ?? []).map(({ field, finding, label_id, standing }): GalleryCell => {
        const id = finding?.id ?? label_id ?? "";
        const label =
          standingLabel(label_id ?? id, changes, listed) ?? standingLabel(id, changes, listed);
        const cell = { id, field, finding: finding ?? undefined, label };
        const hasChanged = changes.has(label_id ?? id) || changes.has(id);
        const now = hasChanged ? standingOf(cell, healthyClasses) : standing;
        return { ...cell, listedAs: standing, standing: now };
      }),
    [data, changes, listed, healthyClasses],
  );
  const counts: Partial<Record<Standing, number>> = { ...data?.counts };
  for (const { standing, listedAs } of cells) {
    counts[listedAs] = (counts[listedAs] ?? 0) - 1;
    counts[standing] = (counts[standing] ?? 0) + 1;
  }
  const isOutdated = data !== undefined && data.analysed !== slide.analysed_field_count;
  return { listing, cells, counts, isOutdated };
}

/** As the server has it, for the verdicts that it has yet to hear. */
function standingOf({ finding, label }: Cell, healthyClasses: readonly string[]): Standing {
  if (!label) return finding ? "unreviewed" : "rejected";
  if (label.sides || label.verdict === "unsure") return "unsure";
  if (label.verdict !== "confirmed") return "rejected";
  if (!finding) return "added";
  const isHealthy = (name: string) => healthyClasses.includes(name);
  if (isHealthy(label.class_name) === isHealthy(finding.class_name)) return "accepted";
  return isHealthy(finding.class_name) ? "added" : "rejected";
}
