import { useQuery } from "@tanstack/react-query";
import { ImagePlus, RotateCw, SearchX } from "lucide-react";
import { useState } from "react";
import { useSearchParams } from "wouter";
import { ApiError } from "../api/client";
import { JobProgress } from "../jobs/JobProgress";
import { Button, ButtonLink } from "../ui/Button";
import { ErrorNotice } from "../ui/Form";
import { formatTime } from "../ui/format";
import { DocumentTitle } from "../ui/Page";
import { Placeholder, Unloaded } from "../ui/Placeholder";
import { Badge } from "../ui/Status";
import { AddFields } from "../upload/AddFields";
import { UploadProblems } from "../upload/UploadProblems";
import { UploadProgress } from "../upload/UploadProgress";
import { FieldViewer } from "../viewer/FieldViewer";
import { AnalyseAgain } from "./AnalyseAgain";
import { AssayTitle } from "./AssayTitle";
import { FieldStrip } from "./FieldStrip";
import { fieldsQuery, type Slide, slideQuery } from "./queries";
import styles from "./SlidePage.module.css";
import { fieldTally, SIMULATED, SLIDE_STATES, slideFindings } from "./states";

export function SlidePage({ id }: { id: string }) {
  const query = useQuery(slideQuery(id));
  const [adding, setAdding] = useState(false);
  const [repeating, setRepeating] = useState(false);
  const slide = query.data;
  if (query.error instanceof ApiError && query.error.status === 404) {
    return (
      <Placeholder
        icon={SearchX}
        title="There is no such slide"
        action={<ButtonLink href="/slides">Go to the slides</ButtonLink>}
      >
        The address may be wrong, or the slide may belong to another site.
      </Placeholder>
    );
  }
  if (!slide) return <Unloaded what="the slide" query={query} />;

  const findings = slideFindings(slide);
  return (
    <div className={styles.page} data-fills-window>
      <DocumentTitle title={slide.accession_number} />
      <header className={styles.header}>
        <div className={styles.heading}>
          <div className="row">
            <h1>{slide.accession_number}</h1>
            {slide.simulated && <Badge {...SIMULATED} />}
            <Badge {...SLIDE_STATES[slide.state]} />
            {findings && <Badge {...findings} />}
          </div>
          <small>
            {fieldTally(slide)} · <AssayTitle name={slide.assay} /> · {slide.site_name} ·{" "}
            {formatTime(slide.created_at)} by {slide.created_by}
          </small>
          <div className={styles.actions}>
            {slide.thumbnail_field && (
              <Button icon={RotateCw} onClick={() => setRepeating(true)}>
                Analyse again
              </Button>
            )}
            <Button icon={ImagePlus} onClick={() => setAdding(true)}>
              Add fields
            </Button>
          </div>
        </div>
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
  if (!fields.data) return <Unloaded what="the fields" query={fields} />;

  const field =
    fields.data.find(({ id }) => id === address.get("field")) ??
    fields.data.find(({ state }) => state !== "failed" && state !== "dismissed") ??
    fields.data[0];
  if (!field) {
    const expected = slide.state === "uploading" || slide.state === "analysing";
    return (
      <Placeholder icon={ImagePlus} title={expected ? "Fields are on their way" : "No fields"}>
        {expected ? "They appear here as they arrive." : "Nothing has been searched on this slide."}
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
