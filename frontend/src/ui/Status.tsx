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

interface NoticeProps extends Status {
  /** Lets the reader fold the details away, for a notice that stays on its page for good. */
  foldable?: boolean;
  children?: ReactNode;
}

export function Notice({ tone, icon: Icon, title, foldable, children }: NoticeProps) {
  return (
    <div className={styles.notice} data-tone={tone} role={tone === "danger" ? "alert" : "status"}>
      <Icon />
      {foldable ? (
        <details open>
          <summary className={styles.title}>{title}</summary>
          {children}
        </details>
      ) : (
        <div className="stack tight">
          <p className={styles.title}>{title}</p>
          {children}
        </div>
      )}
    </div>
  );
}
