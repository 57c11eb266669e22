import { queryOptions } from "@tanstack/react-query";
import { allPages, answer, api, type Schemas } from "../api/client";

export type FleetMicroscope = Schemas["FleetMicroscope"];
export type Trend = Schemas["Trend"];

const refetchInterval = 2000;

export const fleetQuery = queryOptions({
  queryKey: ["models", "fleet"],
  queryFn: () => allPages((page) => api.GET("/api/v1/fleet/", { params: { query: { page } } })),
  refetchInterval,
});

/** As it stood at a time, or now. */
export const microscopeQuery = (id: string, at?: string) =>
  queryOptions({
    queryKey: ["models", "fleet", id, at],
    queryFn: () =>
      answer(api.GET("/api/v1/fleet/{id}/", { params: { path: { id }, query: { at } } })),
    refetchInterval: at ? false : refetchInterval,
  });

export const historyQuery = (id: string) =>
  queryOptions({
    queryKey: ["models", "history", id],
    queryFn: () => answer(api.GET("/api/v1/fleet/{id}/history/", { params: { path: { id } } })),
    refetchInterval,
  });

export const trendsQuery = queryOptions({
  queryKey: ["trends"],
  queryFn: () => answer(api.GET("/api/v1/fleet/trends/")),
});

export const rollbacksQuery = queryOptions({
  queryKey: ["models", "rollbacks"],
  queryFn: () => answer(api.GET("/api/v1/rollbacks/")),
});

export const rollbackQuery = (id: string) =>
  queryOptions({
    queryKey: ["models", "rollbacks", id],
    queryFn: () => answer(api.GET("/api/v1/rollbacks/{id}/", { params: { path: { id } } })),
  });

export const touchedQuery = (id: string, page: number) =>
  queryOptions({
    queryKey: ["slides", "list", "touched", id, page],
    queryFn: () =>
      answer(
        api.GET("/api/v1/rollbacks/{id}/reports/", { params: { path: { id }, query: { page } } }),
      ),
  });
