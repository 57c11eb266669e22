// How slides and fields are described. Only a search that ran in full may say that it found nothing.
import {
  Archive,
  CircleDashed,
  CircleX,
  Clock,
  FlaskConical,
  Focus,
  ListChecks,
  Minus,
  TriangleAlert,
  Upload,
} from "lucide-react";
import type { Schemas } from "../api/client";
import { count } from "../ui/format";
import type { Status } from "../ui/Status";
import type { Field, Slide } from "./queries";

export const SIMULATED: Status = { tone: "caution", icon: FlaskConical, title: "Simulated" };

export const SLIDE_STATES: Record<Schemas["SlideState"], Status> = {
  empty: { tone: "neutral", icon: CircleDashed, title: "No fields" },
  uploading: { tone: "working", icon: Upload, title: "Uploading" },
  analysing: { tone: "working", icon: Clock, title: "Analysing" },
  analysed: { tone: "neutral", icon: ListChecks, title: "Analysed" },
  incomplete: { tone: "caution", icon: TriangleAlert, title: "Incomplete" },
};

const UNSEARCHED: Record<Exclude<Field["state"], "analysed">, Status> = {
  pending: { tone: "working", icon: Clock, title: "Waiting" },
  unsuitable: { tone: "caution", icon: TriangleAlert, title: "Unsuitable" },
  failed: { tone: "danger", icon: CircleX, title: "Failed" },
  dismissed: { tone: "neutral", icon: Archive, title: "Dismissed" },
};

/** No model has been validated on a site's own slides, wherever it came from, so none makes a call. */
function found(candidates: number): Status {
  return candidates
    ? { tone: "finding", icon: Focus, title: count(candidates, "candidate") }
    : { tone: "neutral", icon: Minus, title: "No candidates" };
}

export function fieldStatus({ state, analysis }: Field): Status {
  if (state !== "analysed") return UNSEARCHED[state];
  if (analysis?.finding_count == null) return UNSEARCHED.pending;
  return found(analysis.finding_count);
}

/** Undefined while there is no result to give. */
export function slideFindings(slide: Slide): Status | undefined {
  if (slide.finding_count === null) return undefined;
  const status = found(slide.finding_count);
  return slide.state === "analysed" ? status : { ...status, title: `${status.title} so far` };
}

/** "12 fields, 1 unsuitable, 2 failed". */
export function fieldTally(slide: Slide): string {
  return [
    count(slide.field_count, "field"),
    slide.pending_field_count && `${slide.pending_field_count} waiting`,
    slide.unsuitable_field_count && `${slide.unsuitable_field_count} unsuitable`,
    slide.failed_field_count && `${slide.failed_field_count} failed`,
    slide.unusable_file_count && count(slide.unusable_file_count, "unusable file"),
    slide.dismissed_file_count && `${count(slide.dismissed_file_count, "file")} dismissed`,
  ]
    .filter(Boolean)
    .join(", ");
}
