import { useQuery } from "@tanstack/react-query";
import { ChevronLeft, ChevronRight } from "lucide-react";
import { lazy, Suspense, useState } from "react";
import { answer, api } from "../api/client";
import { t } from "../i18n";
import { IconButton } from "../ui/Button";
import { heading } from "../ui/format";
import { Loading, Unloaded } from "../ui/Placeholder";
import { useShortcut } from "../ui/shortcuts";
import styles from "./Reviews.module.css";

// It brings OpenLayers, which would otherwise load with every page.
const BlindField = lazy(async () => ({ default: (await import("./BlindField")).BlindField }));

export function useBlindFields(id: string) {
  return useQuery({
    queryKey: ["questions", id],
    queryFn: () => answer(api.GET("/api/v1/questions/{id}/fields/", { params: { path: { id } } })),
    staleTime: Infinity,
  });
}

export function BlindSlide({ question }: { question: string }) {
  const fields = useBlindFields(question);
  const total = fields.data?.length ?? 0;
  const [number, setNumber] = useState(0);
  const [light, setLight] = useState("");
  const step = (by: number) => setNumber(Math.max(Math.min(number + by, total - 1), 0));
  useShortcut("nextField", () => step(1));
  useShortcut("previousField", () => step(-1));
  const field = fields.data?.[number];
  if (!field) return <Unloaded what={t("the slide")} query={fields} />;
  return (
    <div className="stack tight">
      <Suspense fallback={<Loading what={t("the viewer")} />}>
        <BlindField
          field={field}
          tiles={`/api/v1/questions/${question}/tiles/${number}`}
          light={field.lights.includes(light) ? light : ""}
        />
      </Suspense>
      <div className={styles.fieldBar}>
        <IconButton
          icon={ChevronLeft}
          label={t("Previous field")}
          disabled={number === 0}
          onClick={() => step(-1)}
        />
        {t("Field {{number}} of {{total}}", { number: number + 1, total })}
        <IconButton
          icon={ChevronRight}
          label={t("Next field")}
          disabled={number === total - 1}
          onClick={() => step(1)}
        />
        {field.lights.length > 0 && (
          <select
            aria-label={t("Light")}
            value={light}
            onChange={(event) => setLight(event.target.value)}
          >
            <option value="">{t("Usual light")}</option>
            {field.lights.map((name) => (
              <option key={name} value={name}>
                {heading(name)}
              </option>
            ))}
          </select>
        )}
      </div>
    </div>
  );
}
