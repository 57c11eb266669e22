import { useQuery } from "@tanstack/react-query";
import { TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { isUnfinished } from "../jobs/live";
import { AssayTitle } from "../slides/AssayTitle";
import { SIMULATED } from "../slides/states";
import { ErrorNotice } from "../ui/Form";
import { count, formatTime } from "../ui/format";
import { Badge } from "../ui/Status";
import { datasetsQuery, fieldCount, RUN_STATES, studiesQuery, trainingsQuery } from "./queries";
import styles from "./Training.module.css";

/** Trainings and studies together, the newest first. */
export function RunList({ unfinished }: { unfinished: boolean }) {
  const [trainings, studies] = [useQuery(trainingsQuery), useQuery(studiesQuery)];
  const runs = [
    ...(trainings.data?.results ?? []).map((run) => ({ ...run, href: `/models/runs/${run.id}` })),
    ...(studies.data?.results ?? []).map((run) => ({
      ...run,
      title: "Illumination study",
      audit: null,
      href: `/models/studies/${run.id}`,
    })),
  ]
    .filter(({ job }) => isUnfinished(job) === unfinished)
    .toSorted((a, b) => b.created_at.localeCompare(a.created_at));
  if (!runs.length) return unfinished && <ErrorNotice error={trainings.error ?? studies.error} />;
  return (
    <List title={unfinished ? "Training now" : "Latest runs"}>
      {runs.map(({ id, href, title, job, audit, dataset, created_by, created_at }) => (
        <li key={id} className="row">
          <Badge {...RUN_STATES[job.state]} />
          <Link href={href}>{title}</Link>
          {audit?.some((check) => check.is_flagged) && (
            <Badge tone="caution" icon={TriangleAlert} title="Bias flagged" />
          )}
          <small>
            {dataset?.title ?? "Simulator"} · {formatTime(created_at)} by {created_by}
          </small>
        </li>
      ))}
    </List>
  );
}

export function DatasetList() {
  const { data, error } = useQuery(datasetsQuery);
  if (!data?.length) return <ErrorNotice error={error} />;
  return (
    <List title="Datasets">
      {data.map((dataset) => (
        <li key={dataset.id} className="row">
          <Link href={`/models/datasets/${dataset.id}`}>{dataset.title}</Link>
          {dataset.simulated && <Badge {...SIMULATED} />}
          <small>
            <AssayTitle name={dataset.assay} /> · {count(fieldCount(dataset), "field")} ·{" "}
            {formatTime(dataset.created_at)}
          </small>
        </li>
      ))}
    </List>
  );
}

function List({ title, children }: { title: string; children: ReactNode }) {
  return (
    <section className="stack tight">
      <h2>{title}</h2>
      <ul className={styles.list} aria-label={title}>
        {children}
      </ul>
    </section>
  );
}
