import { skipToken, useMutation, useQuery } from "@tanstack/react-query";
import { v4 as newId } from "uuid";
import { allPages, answer, api, queryClient, type Schemas } from "../api/client";
import { t } from "../i18n";
import type { Field } from "../slides/queries";

export type Reconstruction = Schemas["Reconstruction"];
export type Result = NonNullable<Reconstruction["result"]>;
export type Method = Reconstruction["method"];
export type Order = Omit<Schemas["NewReconstructionRequest"], "id" | "field">;

const POLL_MS = 1000;

export function methodTitle(method: Method): string {
  return { fpm: t("Fourier ptychography"), dpc: t("Phase contrast"), hologram: t("Hologram") }[
    method
  ];
}

/** A colour photograph has no phase to recover, unless it is of a laser's fringes. */
export function mayHavePhase({ capture }: Field): boolean {
  return Boolean(capture && (!capture.is_colour || capture.optics.wavelength_nm));
}

export function isUnderWay({ job }: Reconstruction): boolean {
  return job.state === "queued" || job.state === "running";
}

/** Newest first. */
export function useReconstructions(field: Field) {
  return useQuery({
    queryKey: ["reconstructions", field.id],
    queryFn: () =>
      allPages((page) =>
        api.GET("/api/v1/reconstructions/", { params: { query: { field: field.id, page } } }),
      ),
    refetchInterval: ({ state }) => (state.data?.some(isUnderWay) ? POLL_MS : false),
  });
}

/** The methods, and the best order that needs no question asked. */
export function useOffer(field: Field) {
  const params = { path: { id: field.id } };
  const query = useQuery({
    queryKey: ["reconstruction-methods", field.id],
    queryFn: field.capture
      ? () => answer(api.GET("/api/v1/fields/{id}/methods/", { params }))
      : skipToken,
  });
  const method = query.data?.methods.find(({ problem }) => !problem)?.method;
  const inColour = method !== "hologram" && Boolean(query.data?.can_join_colours);
  const best = method && { method, joins_colours: inColour };
  return { offer: query.data, error: query.error, best };
}

export function refresh(fieldId: string): Promise<void> {
  return queryClient.invalidateQueries({ queryKey: ["reconstructions", fieldId] });
}

export function useReconstruct(field: Field, onOrdered?: (id: string) => void) {
  return useMutation({
    mutationFn: (order: Order) =>
      answer(
        api.POST("/api/v1/reconstructions/", { body: { ...order, id: newId(), field: field.id } }),
      ),
    onSuccess: async ({ id }) => {
      await refresh(field.id);
      onOrdered?.(id);
    },
  });
}

/** Cancels or retries its job, or deletes it. */
export function useChange({ id, job, field }: Reconstruction) {
  return useMutation({
    mutationFn: async (action: "cancel" | "retry" | "delete") => {
      if (action === "delete") {
        await answer(api.DELETE("/api/v1/reconstructions/{id}/", { params: { path: { id } } }));
      } else {
        const path = `/api/v1/jobs/{id}/${action}/` as const;
        await answer(api.POST(path, { params: { path: { id: job.id } } }));
      }
    },
    onSettled: () => refresh(field),
  });
}
