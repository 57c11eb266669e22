import { queryOptions, useQuery } from "@tanstack/react-query";
import { useMe } from "../account/me";
import { allPages, answer, api, type Schemas } from "../api/client";

export type Model = Schemas["Model"];

export const modelsQuery = queryOptions({
  queryKey: ["models", "list"],
  queryFn: () => allPages((page) => api.GET("/api/v1/models/", { params: { query: { page } } })),
});

export const modelQuery = (id: string) =>
  queryOptions({
    queryKey: ["model", id],
    queryFn: () => answer(api.GET("/api/v1/models/{id}/", { params: { path: { id } } })),
    staleTime: Infinity,
  });

export const deploymentsQuery = queryOptions({
  queryKey: ["models", "deployments"],
  queryFn: () =>
    allPages((page) => api.GET("/api/v1/deployments/", { params: { query: { page } } })),
});

/** The names of the user's sites whose newest deployment, or else the installation's, is `model`. */
export function useDeployedAt(model: Model): string[] {
  const deployments = useQuery(deploymentsQuery).data ?? [];
  const newestAt = (site: string | null) =>
    deployments.find((it) => it.assay === model.assay && it.site === site && !it.microscope);
  return useMe()
    .sites.filter(({ id }) => (newestAt(id) ?? newestAt(null))?.model === model.id)
    .map(({ name }) => name);
}
