import { useQuery } from "@tanstack/react-query";
import { CircleX } from "lucide-react";
import { JobAction } from "../jobs/JobAction";
import { sessionsQuery, stoppedJobsQuery } from "../slides/queries";
import { count } from "../ui/format";
import { Notice } from "../ui/Status";
import styles from "./UploadProblems.module.css";

/** Every file and job of a slide that came to nothing, each with its cause. */
export function UploadProblems({ slideId }: { slideId: string }) {
  const sessions = useQuery(sessionsQuery(slideId)).data ?? [];
  const stoppedJobs = useQuery(stoppedJobsQuery(slideId)).data ?? [];

  const named = (name: string, cause: string) =>
    cause.includes(name) ? cause : `${name}: ${cause}`;
  const problems = new Set([
    ...sessions.flatMap(({ problems }) =>
      problems.map((it) => named(it.file_name || "Reading the upload", it.message)),
    ),
    // A session already tells of the jobs that read and store its files.
    ...stoppedJobs
      .filter((job) => job.kind === "analyse_field")
      .map((job) => named(job.title, job.reason)),
  ]);
  const ignored = sessions.flatMap(({ files }) =>
    files.filter((file) => file.state === "ignored").map((file) => file.name),
  );
  return (
    <>
      {problems.size > 0 && (
        <Notice tone="danger" icon={CircleX} title={count(problems.size, "problem")} foldable>
          <div className={styles.problems}>
            <ul aria-label="Problems" tabIndex={0}>
              {[...problems].map((problem) => (
                <li key={problem}>{problem}</li>
              ))}
            </ul>
            {stoppedJobs.length > 0 && (
              <JobAction action="retry" jobIds={stoppedJobs.map((job) => job.id)}>
                {`Retry ${count(stoppedJobs.length, "job")}`}
              </JobAction>
            )}
          </div>
        </Notice>
      )}
      {ignored.length > 0 && (
        <small className={styles.ignored}>
          Left out, since Hemolux does not read them: {ignored.join(", ")}
        </small>
      )}
    </>
  );
}
