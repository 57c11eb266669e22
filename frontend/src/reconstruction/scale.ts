import { skipToken, useQuery } from "@tanstack/react-query";
import { answer, api } from "../api/client";
import type { Field } from "../slides/queries";

/** The size of a field's pixels: as stated, until a user has measured a known length. */
export function useScale(field: Field) {
  const params = { path: { id: field.id } };
  const { data } = useQuery({
    queryKey: ["scale", field.id],
    queryFn: field.capture
      ? () => answer(api.GET("/api/v1/fields/{id}/scale/", { params }))
      : skipToken,
  });
  return {
    pixelSizeUm: data?.pixel_size_um ?? field.capture?.optics.pixel_size_um ?? null,
    isCalibrated: Boolean(data?.calibrated_at),
    calibratedBy: data?.calibrated_by,
  };
}
