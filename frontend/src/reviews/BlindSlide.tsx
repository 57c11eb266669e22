import { useQuery } from "@tanstack/react-query";
import { ChevronLeft, ChevronRight, ImageOff } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import { withQuery } from "../annotation/addresses";
import { answer, api, type Schemas } from "../api/client";
import { t } from "../i18n";
import { Button, IconButton } from "../ui/Button";
import { heading } from "../ui/format";
import { Unloaded } from "../ui/Placeholder";
import { useShortcut } from "../ui/shortcuts";
import { FieldMap } from "../viewer/FieldMap";
import { tilesOf } from "../viewer/tiles";
import styles from "./Reviews.module.css";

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
      <FieldPicture
        field={field}
        tiles={`/api/v1/questions/${question}/tiles/${number}`}
        light={field.lights.includes(light) ? light : ""}
      />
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

interface Props {
  field: Schemas["BlindField"];
  tiles: string;
  light: string;
}

function FieldPicture({ field, tiles, light }: Props) {
  const target = useRef<HTMLDivElement>(null);
  const [attempt, setAttempt] = useState(0);
  const [failed, setFailed] = useState<string>();
  const shown = `${tiles} ${light} ${attempt}`;
  useEffect(() => {
    const [size] = field.levels;
    if (!target.current || !size) return;
    const map: FieldMap = new FieldMap(target.current, size, {
      onClick: (point) => map.inspect({ ...point, width: null, height: null }),
      // A tile that is missing must not pass for a part of the field with nothing in it.
      onTileError: () => setFailed(shown),
    });
    map.showPictures([
      tilesOf({ ...field, ...size }, (level, column, row) =>
        withQuery(`${tiles}/${level}/${column}/${row}/`, { light }),
      ),
    ]);
    return () => map.dispose();
  }, [field, tiles, light, shown]);
  return (
    <>
      <div
        ref={target}
        className={styles.field}
        role="img"
        aria-label={t("The field. Drag to move, and scroll or pinch to zoom.")}
      />
      {failed === shown && (
        <Button icon={ImageOff} onClick={() => setAttempt(attempt + 1)}>
          {t("The picture did not load. Try again")}
        </Button>
      )}
    </>
  );
}
