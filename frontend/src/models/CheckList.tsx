import { Check, CircleDashed, CircleX, Clock } from "lucide-react";
import type { ReactNode } from "react";
import type { Schemas } from "../api/client";
import { Badge, type Status } from "../ui/Status";
import styles from "./Models.module.css";

export const CHECK_STATES: Record<Schemas["GateCheck"]["state"], Status> = {
  passed: { tone: "neutral", icon: Check, title: "Passed" },
  failed: { tone: "danger", icon: CircleX, title: "Failed" },
  running: { tone: "working", icon: Clock, title: "Running" },
  not_run: { tone: "caution", icon: CircleDashed, title: "Not run" },
};

interface Row {
  title: ReactNode;
  status: Status;
  message: string;
  more?: ReactNode;
}

export function CheckList({ label, checks }: { label: string; checks: Row[] }) {
  return (
    <ul className={styles.checks} aria-label={label}>
      {checks.map(({ title, status, message, more }, index) => (
        <li key={index}>
          <div className="row spread">
            <strong>{title}</strong>
            <Badge {...status} />
          </div>
          <p className="muted">{message}</p>
          {more}
        </li>
      ))}
    </ul>
  );
}
