import { queryOptions } from "@tanstack/react-query";
import { CircleX, Clock, ListChecks, X } from "lucide-react";
import { allPages, answer, api, type Schemas } from "../api/client";
import { isUnfinished, type Job } from "../jobs/live";
import { POLL_MS } from "../models/queries";
import type { Status } from "../ui/Status";

export type Dataset = Schemas["Dataset"];

const LISTED_RUNS = 10;

export const RUN_STATES: Record<Job["state"], Status> = {
  queued: { tone: "working", icon: Clock, title: "Waiting" },
  running: { tone: "working", icon: Clock, title: "Training" },
  succeeded: { tone: "neutral", icon: ListChecks, title: "Trained" },
  failed: { tone: "danger", icon: CircleX, title: "Failed" },
  cancelled: { tone: "neutral", icon: X, title: "Cancelled" },
};

export function fieldCount({ balance }: Dataset): number {
  return balance.reduce((total, split) => total + split.field_count, 0);
}

const pollWhileUnfinished = (run?: { job: Job }) =>
  run && isUnfinished(run.job) ? POLL_MS : false;

export const datasetsQuery = queryOptions({
  queryKey: ["models", "datasets"],
  queryFn: () => allPages((page) => api.GET("/api/v1/datasets/", { params: { query: { page } } })),
});

export const datasetQuery = (id: string) =>
  queryOptions({
    queryKey: ["dataset", id],
    queryFn: () => answer(api.GET("/api/v1/datasets/{id}/", { params: { path: { id } } })),
    staleTime: Infinity,
  });

export const previewQuery = (body: Schemas["CriteriaRequest"]) =>
  queryOptions({
    queryKey: ["slides", "list", "preview", body],
    queryFn: () => answer(api.POST("/api/v1/datasets/preview/", { body })),
  });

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
    refetchInterval: ({ state }) => pollWhileUnfinished(state.data),
  });

export const studiesQuery = queryOptions({
  queryKey: ["models", "studies"],
  queryFn: () =>
    answer(api.GET("/api/v1/studies/", { params: { query: { page_size: LISTED_RUNS } } })),
});

export const studyQuery = (id: string) =>
  queryOptions({
    queryKey: ["models", "studies", id],
    queryFn: () => answer(api.GET("/api/v1/studies/{id}/", { params: { path: { id } } })),
    refetchInterval: ({ state }) => pollWhileUnfinished(state.data),
  });
