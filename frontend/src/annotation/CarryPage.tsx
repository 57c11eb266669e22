import { skipToken, useMutation, useQuery } from "@tanstack/react-query";
import { Image, Undo2 } from "lucide-react";
import { useState } from "react";
import { Link, useLocation, useSearchParams } from "wouter";
import { answer, api } from "../api/client";
import { t } from "../i18n";
import { type Field, refreshSlide } from "../slides/queries";
import { Button } from "../ui/Button";
import { ErrorNotice } from "../ui/Form";
import { count, rounded } from "../ui/format";
import { DocumentTitle } from "../ui/Page";
import { Badge } from "../ui/Status";
import { FieldStage } from "../viewer/FieldStage";
import { NONE } from "../viewer/findings";
import { fetchLabels, isPlaced, LOOKS } from "../viewer/labels";
import { FINDING, markSet, type Place, type Point } from "../viewer/markers";
import { usePicture } from "../viewer/picture";
import { annotateAddress } from "./addresses";
import layout from "./Annotation.module.css";
import styles from "./Field.module.css";
import type { SlideProps } from "./routes";

/** Carries labels from a closer image to this field, through points matched on both. */
export function CarryPage({ slide, fields }: SlideProps) {
  const [address] = useSearchParams();
  const [, navigate] = useLocation();
  const target = fields.find(({ id }) => id === address.get("field")) ?? fields[0];
  const others = fields.filter((field) => field !== target && field.capture);
  const [sourceId, setSourceId] = useState<string>();
  const source =
    others.find(({ id }) => id === sourceId) ?? others.find((it) => it.label_count) ?? others[0];
  const [from, setFrom] = useState<Point[]>([]);
  const [to, setTo] = useState<Point[]>([]);

  const points = from
    .slice(0, to.length)
    .map(({ x, y }, pair) => ({ source_x: x, source_y: y, ...(to[pair] as Point) }));
  const carry = (preview: boolean) =>
    answer(
      api.POST("/api/v1/fields/{id}/carry-labels/", {
        params: { path: { id: target.id } },
        body: { source: source?.id ?? "", points, preview },
      }),
    );
  const preview = useQuery({
    queryKey: ["carry", target.id, source?.id, points],
    queryFn: points.length >= 2 ? () => carry(true) : skipToken,
    gcTime: 0,
  });
  const back = annotateAddress(slide.id, { field: target.id });
  const carrying = useMutation({
    mutationFn: () => carry(false),
    onSuccess() {
      refreshSlide(slide.id);
      navigate(back);
    },
  });
  const sourceLabels = useQuery({
    queryKey: ["labels", source?.id, source?.label_count],
    queryFn: source ? () => fetchLabels(source.id) : skipToken,
  }).data?.labels;

  function keepPairs(pairs: number) {
    setFrom(from.slice(0, pairs));
    setTo(to.slice(0, pairs));
  }
  const fit = preview.data;
  return (
    <div className={layout.page} data-fills-window>
      <header className={layout.header}>
        <DocumentTitle title={t("Carry labels")} />
        <h1>
          <Link href={back}>{slide.accession_number}</Link> · {t("Carry labels")}
        </h1>
        <div className={layout.actions}>
          <Button
            icon={Undo2}
            disabled={!from.length && !to.length}
            onClick={() => keepPairs(Math.max(from.length, to.length) - 1)}
          >
            {t("Remove the last pair")}
          </Button>
          <Button
            variant="primary"
            disabled={!fit?.labels.length || carrying.isPending}
            onClick={() => carrying.mutate()}
          >
            {t("Carry {{labels}}", { labels: count(fit?.labels.length ?? 0, "label") })}
          </Button>
        </div>
      </header>
      <div className={styles.carry}>
        <div className="stack tight">
          <div className="row">
            <label className="row">
              {t("From")}
              <select
                value={source?.id ?? ""}
                onChange={(event) => {
                  setSourceId(event.target.value);
                  keepPairs(0);
                }}
              >
                {others.map(({ id, name, label_count }) => (
                  <option key={id} value={id}>
                    {name} ({count(label_count, "label")})
                  </option>
                ))}
              </select>
            </label>
            <span role="status">
              {!source && t("Add the closer image to this slide first, and label it.")}
              {source &&
                !fit &&
                t("Click the same landmark on both pictures, for two or more that lie far apart.")}
              {fit &&
                t(
                  "Scale {{scale}}. {{outside}} fall outside, and {{existing}} are there already.",
                  {
                    scale: rounded(fit.scale),
                    outside: fit.outside_count,
                    existing: fit.existing_count,
                  },
                )}{" "}
              {fit &&
                (points.length > 2
                  ? t("The worst pair is {{px}} px off.", { px: fit.residual_px.toFixed(1) })
                  : t("Two pairs always fit: add a third to check them."))}
            </span>
          </div>
          <ErrorNotice error={carrying.error ?? preview.error} />
        </div>
        {source && (
          <>
            <Side
              field={source}
              labels={sourceLabels?.filter(isPlaced) ?? NONE}
              points={from}
              onPoint={(point) => setFrom([...from.slice(0, to.length), point])}
            />
            <Side
              field={target}
              labels={(fit?.labels ?? NONE) as Place[]}
              points={to}
              onPoint={(point) => setTo([...to.slice(0, from.length), point])}
            />
          </>
        )}
      </div>
    </div>
  );
}

interface SideProps {
  field: Field;
  labels: readonly Place[];
  points: Point[];
  /** A second click before the other picture's moves the point. */
  onPoint: (point: Point) => void;
}

function Side({ field, labels, points, onPoint }: SideProps) {
  const picture = usePicture(field);
  const numbered = points.map((it, at) => ({ ...it, id: `${at + 1}`, width: null, height: null }));
  const marks = [
    markSet(labels, () => LOOKS.confirmed),
    markSet(
      numbered,
      () => FINDING,
      ({ id }) => id,
    ),
  ];
  return (
    <FieldStage {...{ field, picture, marks }} placing onClick={onPoint}>
      <Badge tone="neutral" icon={Image} title={field.name} />
    </FieldStage>
  );
}
