import { useMutation, useQuery } from "@tanstack/react-query";
import { Archive, CircleX } from "lucide-react";
import { answer, api } from "../api/client";
import { t } from "../i18n";
import { JobAction } from "../jobs/JobAction";
import {
  fieldsQuery,
  refreshSlide,
  type Session,
  sessionsQuery,
  stoppedJobsQuery,
} from "../slides/queries";
import { Button } from "../ui/Button";
import { ErrorNotice } from "../ui/Form";
import { count, formatTime } from "../ui/format";
import { Notice } from "../ui/Status";
import styles from "./UploadProblems.module.css";

/** Every file and job of a slide that came to nothing, each with its cause. */
export function UploadProblems({ slideId }: { slideId: string }) {
  const sessions = useQuery(sessionsQuery(slideId)).data ?? [];
  const fields = useQuery(fieldsQuery(slideId)).data ?? [];
  const wantedJobs = new Set([
    ...fields.filter(({ state }) => state === "failed").map(({ job }) => job),
    ...sessions.filter((session) => failedFiles(session).length).map(({ job }) => job),
  ]);
  const stoppedJobs =
    useQuery(stoppedJobsQuery(slideId)).data?.filter(
      (job) => wantedJobs.has(job.id) || !sessions.length,
    ) ?? [];

  const named = (name: string, cause: string) =>
    cause.includes(name) ? cause : `${name}: ${cause}`;
  const problems = new Set([
    ...sessions.flatMap(({ problems }) =>
      problems.map((it) => named(it.file_name || t("Reading the upload"), it.message)),
    ),
    // A session already tells of the jobs that read and store its files.
    ...stoppedJobs
      .filter((job) => job.kind !== "plan_session" && job.kind !== "store_field")
      .map((job) => named(job.title, job.reason)),
  ]);
  const ignored = sessions.flatMap(({ files }) =>
    files.filter((file) => file.state === "ignored").map((file) => file.name),
  );
  const dismissed = sessions.flatMap(({ files }) =>
    files.filter((file) => file.state === "dismissed"),
  );
  return (
    <>
      {problems.size > 0 && (
        <Notice tone="danger" icon={CircleX} title={count(problems.size, "problem")} foldable>
          <div className={styles.problems}>
            <ul aria-label={t("Problems")} tabIndex={0}>
              {[...problems].map((problem) => (
                <li key={problem}>{problem}</li>
              ))}
            </ul>
            {stoppedJobs.length > 0 && (
              <JobAction action="retry" jobIds={stoppedJobs.map((job) => job.id)}>
                {t("Retry {{jobs}}", { jobs: count(stoppedJobs.length, "job") })}
              </JobAction>
            )}
            <Dismiss sessions={sessions.filter((session) => failedFiles(session).length)} />
          </div>
        </Notice>
      )}
      {dismissed.length > 0 && (
        <details className={styles.dismissed}>
          <summary>
            {t("{{files}}, not searched", { files: count(dismissed.length, "dismissed file") })}
          </summary>
          <ul className="plain-list" tabIndex={0}>
            {dismissed.map(({ id, name, reason, dismissed_by, dismissed_at }) => (
              <li key={id}>
                {named(name, reason)} ({t("dismissed by {{user}}", { user: dismissed_by ?? "" })}
                {dismissed_at && `, ${formatTime(dismissed_at)}`})
              </li>
            ))}
          </ul>
        </details>
      )}
      {ignored.length > 0 && (
        <small className={styles.ignored}>
          {t("Left out, since Hemolux does not read them:")} {ignored.join(", ")}
        </small>
      )}
    </>
  );
}

function failedFiles(session: Session) {
  return session.files.filter((file) => file.state === "failed");
}

function Dismiss({ sessions }: { sessions: Session[] }) {
  const dismiss = useMutation({
    mutationFn: async () => {
      for (const { id, slide } of sessions) {
        await answer(api.POST("/api/v1/sessions/{id}/dismiss/", { params: { path: { id } } }));
        refreshSlide(slide);
      }
    },
  });
  if (!sessions.length) return null;

  const files = count(sessions.flatMap(failedFiles).length, "file");
  const question = t(
    "Let the slide’s result do without {{files}}? This stays on record, with your name.",
    { files },
  );
  return (
    <div className="row">
      <Button
        icon={Archive}
        disabled={dismiss.isPending}
        onClick={() => confirm(question) && dismiss.mutate()}
      >
        {t("Dismiss {{files}}", { files })}
      </Button>
      <ErrorNotice error={dismiss.error} />
    </div>
  );
}
