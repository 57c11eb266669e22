import { queryOptions } from "@tanstack/react-query";
import { CircleX, Clock, ListChecks, X } from "lucide-react";
import { allPages, answer, api, type Schemas } from "../api/client";
import type { Job } from "../jobs/live";
import type { Status } from "../ui/Status";

const LISTED_RUNS = 10;
const POLL_MS = 1000;

export const RUN_STATES: Record<Job["state"], Status> = {
  queued: { tone: "working", icon: Clock, title: "Waiting" },
  running: { tone: "working", icon: Clock, title: "Training" },
  succeeded: { tone: "neutral", icon: ListChecks, title: "Trained" },
  failed: { tone: "danger", icon: CircleX, title: "Failed" },
  cancelled: { tone: "neutral", icon: X, title: "Cancelled" },
};

export function isUnfinished({ state }: Job): boolean {
  return state === "queued" || state === "running";
}

export const trainingsQuery = queryOptions({
  queryKey: ["models", "trainings"],
  queryFn: () =>
    answer(api.GET("/api/v1/trainings/", { params: { query: { page_size: LISTED_RUNS } } })),
});

/** Its curve and pattern are fetched only by those who watch. */
export const trainingQuery = (id: string) =>
  queryOptions({
    queryKey: ["models", "trainings", id],
    queryFn: () => answer(api.GET("/api/v1/trainings/{id}/", { params: { path: { id } } })),
    refetchInterval: ({ state }) => (state.data && isUnfinished(state.data.job) ? POLL_MS : false),
  });

export const labelledSlidesQuery = (assay: string) =>
  queryOptions({
    queryKey: ["slides", "list", "labelled", assay],
    queryFn: () =>
      allPages((page) =>
        api.GET("/api/v1/slides/", { params: { query: { assay, labelled: true, page } } }),
      ),
  });

export const previewQuery = (body: Schemas["SelectionRequest"]) =>
  queryOptions({
    queryKey: ["slides", "list", "preview", body],
    queryFn: () => answer(api.POST("/api/v1/trainings/preview/", { body })),
    enabled: body.slides.length > 0,
  });
