import { useQuery } from "@tanstack/react-query";
import { ChartSpline, Eye, FileText, ImagePlus, PenTool, RotateCw, SearchX } from "lucide-react";
import { useState } from "react";
import { useSearchParams } from "wouter";
import { useHoldsRole } from "../account/me";
import { annotateAddress, galleryAddress, withQuery } from "../annotation/addresses";
import { ApiError } from "../api/client";
import { Exchange } from "../exchange/Exchange";
import { t } from "../i18n";
import { JobProgress } from "../jobs/JobProgress";
import { ResultBadge } from "../reports/ResultBadge";
import { ResultStrip } from "../reports/ResultStrip";
import { Button, ButtonLink } from "../ui/Button";
import { ErrorNotice } from "../ui/Form";
import { formatTime } from "../ui/format";
import { DocumentTitle } from "../ui/Page";
import { Placeholder, Unloaded } from "../ui/Placeholder";
import { Badge } from "../ui/Status";
import { AddFields } from "../upload/AddFields";
import { UnsentSlide } from "../upload/Unsent";
import { UploadProblems } from "../upload/UploadProblems";
import { UploadProgress } from "../upload/UploadProgress";
import { useUploadsOf } from "../upload/uploads";
import { FieldViewer } from "../viewer/FieldViewer";
import { AnalyseAgain } from "./AnalyseAgain";
import { AssayTitle } from "./AssayTitle";
import { FieldStrip } from "./FieldStrip";
import { fieldsQuery, type Slide, slideQuery, useAssay } from "./queries";
import styles from "./SlidePage.module.css";
import { fieldTally, SIMULATED, slideStage } from "./states";

export function SlidePage({ id }: { id: string }) {
  const uploads = useUploadsOf(id);
  const unsent = uploads.find((upload) => upload.slide && !upload.declared);
  return unsent ? (
    <UnsentSlide upload={unsent} />
  ) : (
    <SentSlide id={id} isOnThisDevice={uploads.length > 0} />
  );
}

function SentSlide({ id, isOnThisDevice }: { id: string; isOnThisDevice: boolean }) {
  const query = useQuery(slideQuery(id));
  const isExpert = useHoldsRole("expert", query.data?.site);
  const field = useSearchParams()[0].get("field") ?? undefined;
  const explores = useAssay(query.data?.assay ?? "")?.explores;
  const [adding, setAdding] = useState(false);
  const [repeating, setRepeating] = useState(false);
  const slide = query.data;
  if (query.error instanceof ApiError && query.error.status === 404) {
    return (
      <Placeholder
        icon={SearchX}
        title={t("There is no such slide")}
        action={<ButtonLink href="/slides">{t("Go to the slides")}</ButtonLink>}
      >
        {t("The address may be wrong, or the slide may belong to another site.")}
      </Placeholder>
    );
  }
  if (!slide) return <Unloaded what={t("the slide")} query={query} />;

  return (
    <div className={styles.page} data-fills-window>
      <DocumentTitle title={slide.accession_number} />
      <header className={styles.header}>
        <div className="row spread">
          <div className={styles.heading}>
            <div className="row">
              <h1>{slide.accession_number}</h1>
              {slide.simulated && <Badge {...SIMULATED} />}
              <Badge {...slideStage(slide, isOnThisDevice)} />
              <ResultBadge slide={slide} />
            </div>
            <small>
              {fieldTally(slide)} · <AssayTitle name={slide.assay} /> · {slide.site_name} ·{" "}
              {formatTime(slide.created_at)}
              {slide.created_by && ` · ${slide.created_by}`}
            </small>
          </div>
          <div className="row">
            <ButtonLink href={`/slides/${id}/report`} variant="primary" icon={FileText}>
              {t("Report")}
            </ButtonLink>
            <Button icon={ImagePlus} onClick={() => setAdding(true)}>
              {t("Add fields")}
            </Button>
            {isExpert && (
              <>
                <ButtonLink href={galleryAddress(id)} icon={Eye}>
                  {t("Review findings")}
                </ButtonLink>
                <ButtonLink href={annotateAddress(id, { field })} icon={PenTool}>
                  {t("Annotate")}
                </ButtonLink>
              </>
            )}
            {explores && slide.thumbnail_field && (
              <ButtonLink href={withQuery(`/slides/${id}/spectra`, { field })} icon={ChartSpline}>
                {t("Explore spectra")}
              </ButtonLink>
            )}
            {slide.thumbnail_field && (
              <Button icon={RotateCw} onClick={() => setRepeating(true)}>
                {t("Analyse again")}
              </Button>
            )}
            <Exchange slide={slide} />
          </div>
        </div>
        <ResultStrip slide={slide} />
        <ErrorNotice error={query.error} />
        <UploadProgress slideId={id} />
        <JobProgress slide={slide} />
        <UploadProblems slideId={id} />
      </header>
      <Fields slide={slide} />
      {repeating && <AnalyseAgain slide={slide} onClose={() => setRepeating(false)} />}
      {adding && <AddFields slide={slide} onClose={() => setAdding(false)} />}
    </div>
  );
}

function Fields({ slide }: { slide: Slide }) {
  const fields = useQuery(fieldsQuery(slide.id));
  const [address, setAddress] = useSearchParams();
  if (!fields.data) return <Unloaded what={t("the fields")} query={fields} />;

  const field =
    fields.data.find(({ id }) => id === address.get("field")) ??
    fields.data.find(({ state }) => state !== "failed" && state !== "dismissed") ??
    fields.data[0];
  if (!field) {
    const expected = slide.state === "uploading" || slide.state === "analysing";
    return (
      <Placeholder
        icon={ImagePlus}
        title={expected ? t("Fields are on their way") : t("No fields")}
      >
        {expected
          ? t("They appear here as they arrive.")
          : t("Nothing has been searched on this slide.")}
      </Placeholder>
    );
  }
  return (
    <div className={styles.workspace}>
      <FieldStrip
        fields={fields.data}
        current={field}
        onChoose={({ id }) => setAddress({ field: id }, { replace: true })}
      />
      <FieldViewer field={field} assay={slide.assay} />
    </div>
  );
}
