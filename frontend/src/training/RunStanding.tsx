import { Link } from "wouter";
import { useManagedSites } from "../account/me";
import { JobAction } from "../jobs/JobAction";
import { isUnfinished, type Job } from "../jobs/live";
import { SIMULATED } from "../slides/states";
import { Activity } from "../ui/Activity";
import { formatTime, words } from "../ui/format";
import { Badge, Notice } from "../ui/Status";
import { type Dataset, RUN_STATES } from "./queries";

interface Props {
  run: { job: Job; dataset: Dataset | null; created_by: string; created_at: string };
  settings: Record<string, unknown>;
}

/** What a training or study was asked to do, and how far it is. */
export function RunStanding({ run: { job, dataset, created_by, created_at }, settings }: Props) {
  const facts = [
    ...Object.entries(settings).map(([name, value]) => `${words(name)} ${String(value)}`),
    `${formatTime(created_at)} by ${created_by}`,
  ];
  return (
    <>
      <div className="row">
        <Badge {...RUN_STATES[job.state]} />
        {(dataset?.simulated ?? true) && <Badge {...SIMULATED} />}
        <small>
          {dataset ? (
            <Link href={`/models/datasets/${dataset.id}`}>{dataset.title}</Link>
          ) : (
            "Simulator"
          )}{" "}
          · {facts.join(" · ")}
        </small>
      </div>
      {job.state !== "succeeded" && <Progress job={job} />}
    </>
  );
}

function Progress({ job }: { job: Job }) {
  const isManager = useManagedSites().some(({ id }) => id === job.site);
  if (!isUnfinished(job)) {
    return (
      <Notice {...RUN_STATES[job.state]} title="It stopped with no result">
        <p>{job.reason}</p>
        {isManager && (
          <JobAction action="retry" jobIds={[job.id]}>
            {job.state === "cancelled" ? "Resume" : "Retry"}
          </JobAction>
        )}
      </Notice>
    );
  }
  return (
    <div className="card padded">
      <Activity
        title={job.cancel_requested ? "Cancelling" : job.stage || "Waiting for a worker"}
        detail={job.total ? `${job.done} of ${job.total}` : ""}
        progress={job.done / (job.total || 1)}
      >
        {isManager && (
          <JobAction action="cancel" jobIds={[job.id]}>
            Cancel
          </JobAction>
        )}
      </Activity>
    </div>
  );
}
