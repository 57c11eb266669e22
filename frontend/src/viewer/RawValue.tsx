import { useQuery } from "@tanstack/react-query";
import { answer, api } from "../api/client";
import { t } from "../i18n";
import type { Field } from "../slides/queries";
import type { LightQuery } from "./lighting";
import type { Point } from "./markers";
import { useSettled } from "./settled";
import styles from "./Stage.module.css";

const BLOCK_PIXELS = 32;
const REST_MS = 80;

interface Props {
  field: Field;
  light: LightQuery;
  usePointer: () => Point | undefined;
}

/** Integers in full, since neighbouring 16-bit values must differ. */
export function formatValue(value: number): string {
  return String(Number.isInteger(value) ? value : Number(value.toPrecision(6)));
}

/** The pixel under the pointer as recorded, at any zoom and contrast. */
export function RawValue({ field, light, usePointer }: Props) {
  const pointer = usePointer();
  const [x, y] = [Math.floor(pointer?.x ?? -1), Math.floor(pointer?.y ?? -1)];
  const { width = 0, height = 0 } = field.capture ?? {};
  const inside = x >= 0 && y >= 0 && x < width && y < height;
  const [column, row] = [Math.floor(x / BLOCK_PIXELS), Math.floor(y / BLOCK_PIXELS)];
  const place = [column, row].join();
  const atRest = useSettled(place, REST_MS) === place;
  const params = { path: { id: field.id, column, row }, query: light };
  const block = useQuery({
    queryKey: ["values", params],
    queryFn: () => answer(api.GET("/api/v1/fields/{id}/values/{column}/{row}/", { params })),
    enabled: inside && atRest,
    staleTime: Infinity,
    gcTime: 30_000,
  }).data;
  const values = block?.values.map((channel) => channel[y % BLOCK_PIXELS]?.[x % BLOCK_PIXELS]);
  const text = values?.map((value) => (value == null ? "NaN" : formatValue(value))).join(" · ");
  return (
    <span className={styles.value} role="note" aria-label={t("Raw value")}>
      {inside && (
        <>
          x {x}, y {y}: <strong>{text ?? "…"}</strong>
        </>
      )}
    </span>
  );
}
