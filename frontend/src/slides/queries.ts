import { keepPreviousData, queryOptions, useQuery } from "@tanstack/react-query";
import type { MethodResponse } from "openapi-fetch";
import { allPages, answer, api, queryClient, type Schemas } from "../api/client";
import { orRemembered } from "../api/remembered";
import type { paths } from "../api/schema";
import { sleep } from "../api/timing";

export type Slide = Schemas["Slide"];
export type Field = MethodResponse<typeof api, "get", "/api/v1/fields/{id}/">;
export type Session = MethodResponse<typeof api, "get", "/api/v1/sessions/{id}/">;
type SlideFilter = paths["/api/v1/slides/"]["get"]["parameters"]["query"];

const LARGEST_PAGE = 200;
/** A signature sends no event, so an open page asks again now and then. */
export const RECHECK_MS = 30_000;

export const assaysQuery = queryOptions({
  queryKey: ["assays"],
  queryFn: () => orRemembered("assays", answer(api.GET("/api/v1/assays/"))),
  staleTime: Infinity,
  gcTime: Infinity,
});

export function useAssay(name: string) {
  return useQuery(assaysQuery).data?.find((assay) => assay.name === name);
}

export const slideListQuery = (query: SlideFilter) =>
  queryOptions({
    queryKey: ["slides", "list", query],
    queryFn: () => answer(api.GET("/api/v1/slides/", { params: { query } })),
    placeholderData: keepPreviousData,
    refetchInterval: RECHECK_MS,
  });

export const slideQuery = (id: string) =>
  queryOptions({
    queryKey: ["slides", id],
    queryFn: () => answer(api.GET("/api/v1/slides/{id}/", { params: { path: { id } } })),
    refetchInterval: RECHECK_MS,
  });

const pageOf = (slide: string, page: number) => ({ slide, page, page_size: LARGEST_PAGE });

export const fieldsQuery = (slide: string) =>
  queryOptions({
    queryKey: ["slides", slide, "fields"],
    queryFn: () =>
      allPages((page) => api.GET("/api/v1/fields/", { params: { query: pageOf(slide, page) } })),
  });

export const sessionsQuery = (slide: string) =>
  queryOptions({
    queryKey: ["slides", slide, "sessions"],
    queryFn: () =>
      allPages((page) => api.GET("/api/v1/sessions/", { params: { query: pageOf(slide, page) } })),
  });

export const stoppedJobsQuery = (slide: string) =>
  queryOptions({
    queryKey: ["slides", slide, "stopped jobs"],
    queryFn: () =>
      allPages((page) =>
        api.GET("/api/v1/jobs/", {
          params: { query: { ...pageOf(slide, page), state: ["failed", "cancelled"] } },
        }),
      ),
  });

const changedSlides = new Set<string>();
let refreshing = false;

/** Refetches what is on screen about a slide. However often it is called, the link mostly rests. */
export function refreshSlide(id: string): void {
  changedSlides.add(id);
  if (!refreshing) void refreshChangedSlides();
}

async function refreshChangedSlides(): Promise<void> {
  refreshing = true;
  while (changedSlides.size) {
    const started = performance.now();
    const keys = ["list", ...changedSlides];
    changedSlides.clear();
    await Promise.all(
      keys.map(async (key) => {
        const filter = { queryKey: ["slides", key] };
        // Invalidating joins a first load in flight, whose answer may be older than the change.
        if (queryClient.isFetching(filter)) {
          await queryClient.invalidateQueries(filter, { cancelRefetch: false });
        }
        await queryClient.invalidateQueries(filter);
      }),
    );
    await sleep(Math.max(400, 3 * (performance.now() - started)));
  }
  refreshing = false;
}
