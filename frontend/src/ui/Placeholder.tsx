import { CircleAlert, LoaderCircle, type LucideIcon, RotateCw } from "lucide-react";
import type { ReactNode } from "react";
import { t } from "../i18n";
import { Button } from "./Button";
import styles from "./Placeholder.module.css";

interface Props {
  icon: LucideIcon;
  title: string;
  action?: ReactNode;
  children?: ReactNode;
}

/** What stands where content would be: why there is none, and what to do next. */
export function Placeholder({ icon: Icon, title, action, children }: Props) {
  return (
    <div className={styles.placeholder}>
      <span className={styles.emblem}>
        <Icon />
      </span>
      <h2>{title}</h2>
      {children && <p className="muted">{children}</p>}
      {action && <div className={styles.action}>{action}</div>}
    </div>
  );
}

export function Loading({ what }: { what: string }) {
  return (
    <div className={styles.loading} role="status">
      <LoaderCircle />
      {t("Loading {{what}}…", { what })}
    </div>
  );
}

interface Query {
  error: Error | null;
  refetch: () => unknown;
}

/** Stands in for a query that has no data yet, whether it is still loading or has failed. */
export function Unloaded({ what, query }: { what: string; query: Query }) {
  if (!query.error) return <Loading what={what} />;
  return (
    <div role="alert">
      <Placeholder
        icon={CircleAlert}
        title={t("Could not load {{what}}", { what })}
        action={
          <Button icon={RotateCw} onClick={() => query.refetch()}>
            {t("Try again")}
          </Button>
        }
      >
        {query.error.message}
      </Placeholder>
    </div>
  );
}
