import type { LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import styles from "./Status.module.css";

export type Tone = "neutral" | "working" | "finding" | "caution" | "danger";

/** A state in colour, picture and words, so that none of the three has to carry it alone. */
export interface Status {
  tone: Tone;
  icon: LucideIcon;
  title: string;
}

export function Badge({ tone, icon: Icon, title }: Status) {
  return (
    <span className={styles.badge} data-tone={tone}>
      <Icon />
      {title}
    </span>
  );
}

export function Notice({ tone, icon: Icon, title, children }: Status & { children?: ReactNode }) {
  return (
    <div className={styles.notice} data-tone={tone} role={tone === "danger" ? "alert" : "status"}>
      <Icon />
      <div className="stack tight">
        <strong>{title}</strong>
        {children}
      </div>
    </div>
  );
}
