// How slides and fields are described. Only a search that ran in full may say that it found nothing.
import {
  Archive,
  BadgeCheck,
  Ban,
  CircleDashed,
  CircleX,
  Clock,
  FlaskConical,
  Focus,
  ListChecks,
  Minus,
  Smartphone,
  TriangleAlert,
  Upload,
} from "lucide-react";
import type { Schemas } from "../api/client";
import { t } from "../i18n";
import { count } from "../ui/format";
import type { Status } from "../ui/Status";
import type { Field, Slide } from "./queries";

export const SIMULATED: Status = { tone: "caution", icon: FlaskConical, title: t("Simulated") };

export const SLIDE_STATES: Record<Schemas["SlideState"], Status> = {
  empty: { tone: "neutral", icon: CircleDashed, title: t("No fields") },
  uploading: { tone: "working", icon: Upload, title: t("Uploading") },
  analysing: { tone: "working", icon: Clock, title: t("Sent") },
  analysed: { tone: "neutral", icon: ListChecks, title: t("Analysed") },
  incomplete: { tone: "caution", icon: TriangleAlert, title: t("Incomplete") },
};

export const ON_THIS_DEVICE: Status = {
  tone: "working",
  icon: Smartphone,
  title: t("On this device"),
};
export const REVIEWED: Status = { tone: "neutral", icon: BadgeCheck, title: t("Reviewed") };
const WITHDRAWN: Status = { tone: "danger", icon: Ban, title: t("Withdrawn") };

/** How far a slide has come: on this device, sent, analysed, reviewed. */
export function slideStage(slide: Slide, isOnThisDevice: boolean): Status {
  if (slide.withdrawn_at) return WITHDRAWN;
  if (isOnThisDevice) return ON_THIS_DEVICE;
  const { state, result, analysed_field_count: analysed } = slide;
  if (state === "uploading" || state === "analysing") return SLIDE_STATES[state];
  if (result && result.status !== "provisional" && !result.is_outdated) return REVIEWED;
  // A field that was rejected for its quality has had its analysis, and is simply taken again.
  const allJudged = analysed + slide.unsuitable_field_count === slide.field_count;
  return SLIDE_STATES[analysed && allJudged && !slide.unusable_file_count ? "analysed" : state];
}

const UNSEARCHED: Record<Exclude<Field["state"], "analysed">, Status> = {
  pending: { tone: "working", icon: Clock, title: t("Waiting") },
  unsuitable: { tone: "caution", icon: TriangleAlert, title: t("Unsuitable") },
  failed: { tone: "danger", icon: CircleX, title: t("Failed") },
  dismissed: { tone: "neutral", icon: Archive, title: t("Dismissed") },
};

/** Only a slide's report makes a call. */
function found(candidates: number): Status {
  return candidates
    ? { tone: "finding", icon: Focus, title: count(candidates, "candidate") }
    : { tone: "neutral", icon: Minus, title: t("No candidates") };
}

export function fieldStatus({ state, analysis }: Field): Status {
  if (state !== "analysed") return UNSEARCHED[state];
  if (analysis?.finding_count == null) return UNSEARCHED.pending;
  return found(analysis.finding_count);
}

/** "12 fields, 1 unsuitable, 2 failed". */
export function fieldTally(slide: Slide): string {
  return [
    count(slide.field_count, "field"),
    slide.pending_field_count && t("{{count}} waiting", { count: slide.pending_field_count }),
    slide.unsuitable_field_count &&
      t("{{count}} unsuitable", { count: slide.unsuitable_field_count }),
    slide.failed_field_count && t("{{count}} failed", { count: slide.failed_field_count }),
    slide.unusable_file_count && count(slide.unusable_file_count, "unusable file"),
    slide.dismissed_file_count && count(slide.dismissed_file_count, "dismissed file"),
  ]
    .filter(Boolean)
    .join(", ");
}
