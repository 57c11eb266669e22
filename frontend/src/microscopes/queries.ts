import { queryOptions } from "@tanstack/react-query";
import type { MethodResponse } from "openapi-fetch";
import { useMe } from "../account/me";
import { allPages, answer, api, queryClient, type Schemas } from "../api/client";

export type Microscope = Schemas["Microscope"];
export type Instrument = MethodResponse<typeof api, "get", "/api/v1/microscopes/{id}/instrument/">;
export type Status = Schemas["Status"];

const LIST_REFRESH_MS = 10_000;
const at = (id: string) => ({ params: { path: { id } } });

export const microscopesQuery = queryOptions({
  queryKey: ["microscopes", "list"],
  queryFn: () =>
    allPages((page) => api.GET("/api/v1/microscopes/", { params: { query: { page } } })),
  refetchInterval: LIST_REFRESH_MS,
});

export const microscopeQuery = (id: string) =>
  queryOptions({
    queryKey: ["microscopes", id],
    queryFn: () => answer(api.GET("/api/v1/microscopes/{id}/", at(id))),
  });

export const instrumentQuery = (id: string) =>
  queryOptions({
    queryKey: ["microscopes", id, "instrument"],
    queryFn: () => answer(api.GET("/api/v1/microscopes/{id}/instrument/", at(id))),
  });

export const calibrationsQuery = (id: string) =>
  queryOptions({
    queryKey: ["microscopes", id, "calibrations"],
    queryFn: () => answer(api.GET("/api/v1/microscopes/{id}/calibrations/", at(id))),
  });

export const patternsQuery = (id: string) =>
  queryOptions({
    queryKey: ["microscopes", id, "patterns"],
    queryFn: () => answer(api.GET("/api/v1/microscopes/{id}/patterns/", at(id))),
  });

export const issueCode = (id: string) =>
  answer(api.POST("/api/v1/microscopes/{id}/enrolment-code/", at(id)));

export const revoke = (id: string) => answer(api.POST("/api/v1/microscopes/{id}/revoke/", at(id)));

export function refreshMicroscopes(): Promise<void> {
  return queryClient.invalidateQueries({ queryKey: ["microscopes"] });
}

/** The sites where the user may add, enrol and revoke microscopes. */
export function useAdministeredSites() {
  return useMe().sites.filter(({ roles }) => roles.includes("admin"));
}
