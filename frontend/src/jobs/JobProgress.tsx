import type { Schemas } from "../api/client";
import { t } from "../i18n";
import { Activity } from "../ui/Activity";
import { JobAction } from "./JobAction";
import { liveJobs } from "./live";

/** The work under way on a slide, as the websocket reports it. */
export function JobProgress({ slide }: { slide: Schemas["Slide"] }) {
  const jobs = [...liveJobs.useValue().jobs.values()].filter((job) => job.slide === slide.id);
  if (!jobs.length && slide.state !== "analysing") return null;

  const running = jobs.find((job) => job.state === "running");
  const finished = slide.field_count - slide.pending_field_count;
  const partOfField = running?.kind === "analyse_field" ? running.done / (running.total || 1) : 0;
  const doing = running
    ? [running.title, running.cancel_requested ? t("cancelling") : t(running.stage)]
    : [t("Waiting for a worker")];
  return (
    <Activity
      title={
        slide.field_count
          ? t("Fields done: {{finished}} of {{total}}", { finished, total: slide.field_count })
          : t("Preparing the fields")
      }
      detail={doing.filter(Boolean).join(" · ")}
      progress={(finished + partOfField) / (slide.field_count || 1)}
    >
      <JobAction action="cancel" jobIds={jobs.map((job) => job.id)}>
        {t("Cancel")}
      </JobAction>
    </Activity>
  );
}
