import type { ReactNode } from "react";
import styles from "./Activity.module.css";

interface Props {
  title: string;
  detail: string;
  /** From 0 to 1. */
  progress: number;
  /** What can be done about it. */
  children?: ReactNode;
}

/** Work under way. */
export function Activity({ title, detail, progress, children }: Props) {
  return (
    <div className={styles.activity}>
      <div className="stack tight">
        <p>
          <strong role="status">{title}</strong> <span className="muted">{detail}</span>
        </p>
        <progress aria-label={title} value={progress} />
      </div>
      {children}
    </div>
  );
}
