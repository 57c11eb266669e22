import type { ReactNode } from "react";
import styles from "./Page.module.css";

export function DocumentTitle({ title }: { title: string }) {
  return <title>{`${title} · Hemolux`}</title>;
}

interface Props {
  title: string;
  /** Narrow suits forms and wide suits tables. */
  width?: "narrow" | "wide";
  actions?: ReactNode;
  children: ReactNode;
}

export function Page({ title, width = "wide", actions, children }: Props) {
  return (
    <div className={styles[width]}>
      <DocumentTitle title={title} />
      <header className="row spread">
        <h1>{title}</h1>
        {actions}
      </header>
      {children}
    </div>
  );
}
