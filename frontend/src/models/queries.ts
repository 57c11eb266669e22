import { queryOptions, useQuery } from "@tanstack/react-query";
import { useMe } from "../account/me";
import { allPages, answer, api, queryClient, type Schemas } from "../api/client";
import { isUnfinished } from "../jobs/live";

export type Model = Schemas["Model"];

/** The socket tells only of the jobs at the user's own sites. */
export const POLL_MS = 1000;

export function refreshModels(): Promise<void> {
  return queryClient.invalidateQueries({ queryKey: ["models"] });
}

export function nameOf({ title, version }: Schemas["ModelSummary"]): string {
  return `${title} (version ${version})`;
}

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

export const gateQuery = (id: string) =>
  queryOptions({
    queryKey: ["models", "gate", id],
    queryFn: () => answer(api.GET("/api/v1/models/{id}/gate/", { params: { path: { id } } })),
    refetchInterval: ({ state }) =>
      state.data?.checks.some((check) => check.state === "running") ? POLL_MS : false,
  });

export const evaluationQuery = (id: string) =>
  queryOptions({
    queryKey: ["models", "evaluations", id],
    queryFn: () => answer(api.GET("/api/v1/evaluations/{id}/", { params: { path: { id } } })),
    refetchInterval: ({ state }) => (state.data && isUnfinished(state.data) ? POLL_MS : false),
  });

export const fitQuery = (id: string) =>
  queryOptions({
    queryKey: ["models", "fit", id],
    queryFn: () => answer(api.GET("/api/v1/models/{id}/fit/", { params: { path: { id } } })),
  });

export const microscopesQuery = queryOptions({
  queryKey: ["models", "microscopes"],
  queryFn: () =>
    allPages((page) => api.GET("/api/v1/microscopes/", { params: { query: { page } } })),
});

const deploymentsQuery = queryOptions({
  queryKey: ["models", "deployments"],
  queryFn: () =>
    allPages((page) => api.GET("/api/v1/deployments/", { params: { query: { page } } })),
});

/** The newest deployment of each place and assay, among those that are not withdrawn. */
export function useInForce(): Schemas["Deployment"][] {
  const standing = useQuery(deploymentsQuery).data?.filter((it) => !it.withdrawn_at) ?? [];
  const oldestFirst = standing.toReversed();
  return [
    ...new Map(oldestFirst.map((it) => [[it.assay, it.site, it.microscope].join(), it])).values(),
  ];
}

/** Names a site or microscope by its id, if it is one of the user's. */
export function usePlaceName(): (id: string) => string | undefined {
  const places = [...useMe().sites, ...(useQuery(microscopesQuery).data ?? [])];
  return (id) => places.find((place) => place.id === id)?.name;
}
