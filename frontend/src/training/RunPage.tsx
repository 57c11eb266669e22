import { useQuery } from "@tanstack/react-query";
import { ArrowRight } from "lucide-react";
import { useManagedSites } from "../account/me";
import type { Schemas } from "../api/client";
import { JobAction } from "../jobs/JobAction";
import { PatternFigure } from "../models/PatternFigure";
import { AssayTitle } from "../slides/AssayTitle";
import { SIMULATED } from "../slides/states";
import { Activity } from "../ui/Activity";
import { ButtonLink } from "../ui/Button";
import { ErrorNotice } from "../ui/Form";
import { count, formatTime, rounded, words } from "../ui/format";
import { Page } from "../ui/Page";
import { Unloaded } from "../ui/Placeholder";
import { Badge, Notice } from "../ui/Status";
import { LossChart } from "./LossChart";
import { isUnfinished, RUN_STATES, trainingQuery } from "./queries";

/** One training run, live while it lasts. */
export function RunPage({ id }: { id: string }) {
  const query = useQuery(trainingQuery(id));
  const run = query.data;
  if (!run) return <Unloaded what="the training run" query={query} />;

  const latest = run.losses.at(-1);
  const facts = [
    count(run.field_count, "field"),
    run.classes.map(words).join(", "),
    ...Object.entries(run.settings).map(([name, value]) => `${words(name)} ${String(value)}`),
    `${formatTime(run.created_at)} by ${run.created_by}`,
  ];
  const actions = run.model && (
    <ButtonLink href={`/models/${run.model}`} variant="primary" icon={ArrowRight}>
      Open the model
    </ButtonLink>
  );
  return (
    <Page title={run.title} actions={actions}>
      <div className="row">
        <Badge {...RUN_STATES[run.job.state]} />
        {run.simulated && <Badge {...SIMULATED} />}
        <small>
          <AssayTitle name={run.assay} /> · {facts.join(" · ")}
        </small>
      </div>
      <ErrorNotice error={query.error} />
      <Standing job={run.job} />
      {latest && (
        <div className="columns">
          <section className="card padded stack">
            <div className="row spread">
              <h2>Loss</h2>
              <strong>{rounded(latest.loss)}</strong>
            </div>
            <LossChart losses={run.losses} latest={latest} />
          </section>
          {run.pattern && (
            <section className="card padded stack">
              <h2>LED pattern{!run.model && " so far"}</h2>
              <PatternFigure pattern={run.pattern} objectiveNa={run.objective_na} />
            </section>
          )}
        </div>
      )}
    </Page>
  );
}

function Standing({ job }: { job: Schemas["Job"] }) {
  const isManager = useManagedSites().some(({ id }) => id === job.site);
  if (job.state === "succeeded") return null;
  if (!isUnfinished(job)) {
    return (
      <Notice {...RUN_STATES[job.state]} title="No model was made">
        <p>{job.reason}</p>
        {isManager && (
          <div className="row">
            <JobAction action="retry" jobIds={[job.id]}>
              Retry
            </JobAction>
            <ButtonLink href="/models/train">Choose other slides or settings</ButtonLink>
          </div>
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
