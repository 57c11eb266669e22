import { queryOptions } from "@tanstack/react-query";
import { type Me, useMe } from "../account/me";
import { answer, api, type Schemas } from "../api/client";
import { t } from "../i18n";
import { count, heading } from "../ui/format";

export type Sample = Schemas["Sample"];
export type Reading = Schemas["Reading"];
export type Results = Schemas["SampleResults"];

export function useExpertSites(): Me["sites"] {
  return useMe().sites.filter(({ roles }) =>
    roles.some((role) => role === "expert" || role === "admin"),
  );
}

export const sampleQuery = (id: string) =>
  queryOptions({
    queryKey: ["samples", id],
    queryFn: () => answer(api.GET("/api/v1/samples/{id}/", { params: { path: { id } } })),
  });

export const resultsQuery = (id: string) =>
  queryOptions({
    queryKey: ["samples", id, "results"],
    queryFn: () => answer(api.GET("/api/v1/samples/{id}/results/", { params: { path: { id } } })),
  });

export function sampleTitle({ size, subject }: Sample): string {
  return count(size, subject === "cells" ? "cell" : "slide");
}

export function answersOf({ categories }: { categories: string[] }): string[] {
  return [...categories, "unsure"];
}

export function raterTitle({ rater, name }: Schemas["Rater"], sample: Sample): string {
  if (rater === "reader") return name;
  if (rater === "model") return heading("model");
  return sample.subject === "cells" ? t("First label") : t("Signed report");
}
