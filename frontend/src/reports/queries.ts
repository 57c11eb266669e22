import { queryOptions } from "@tanstack/react-query";
import { answer, api, type Schemas } from "../api/client";
import { RECHECK_MS } from "../slides/queries";

export type Reports = Schemas["SlideReports"];
export type Report = Schemas["Report"];

export const reportsQuery = (id: string) =>
  queryOptions({
    queryKey: ["slides", id, "report"],
    queryFn: () => answer(api.GET("/api/v1/slides/{id}/report/", { params: { path: { id } } })),
    refetchInterval: RECHECK_MS,
  });

/** How the API names a report: its version, or 0 for the slide as it is now. */
export function versionOf(report: Report): number {
  return report.signed_at ? report.version : 0;
}
