import { useQuery } from "@tanstack/react-query";
import { Link } from "wouter";
import { ErrorNotice } from "../ui/Form";
import { count, formatTime } from "../ui/format";
import { Badge } from "../ui/Status";
import { isUnfinished, RUN_STATES, trainingsQuery } from "./queries";
import styles from "./Training.module.css";

export function TrainingList({ unfinished }: { unfinished: boolean }) {
  const { data, error } = useQuery(trainingsQuery);
  const runs = data?.results.filter(({ job }) => isUnfinished(job) === unfinished);
  if (!runs?.length) return unfinished && <ErrorNotice error={error} />;

  const heading = unfinished ? "Training now" : "Latest training runs";
  return (
    <section className="stack tight">
      <h2>{heading}</h2>
      <ul className={styles.runs} aria-label={heading}>
        {runs.map(({ id, title, job, field_count, created_by, created_at }) => (
          <li key={id} className="row">
            <Badge {...RUN_STATES[job.state]} />
            <Link href={`/models/runs/${id}`}>{title}</Link>
            <small>
              {count(field_count, "field")} · {formatTime(created_at)} by {created_by}
            </small>
          </li>
        ))}
      </ul>
    </section>
  );
}
