import { useQuery } from "@tanstack/react-query";
import { GitMerge } from "lucide-react";
import { type ReactNode, useState } from "react";
import { allPages, api, type Schemas } from "../api/client";
import { t } from "../i18n";
import type { Field } from "../slides/queries";
import { Button } from "../ui/Button";
import { ErrorNotice } from "../ui/Form";
import { formatTime, words } from "../ui/format";
import { Notice } from "../ui/Status";
import { describeLabel, type Label } from "../viewer/labels";
import { findingCropAddress } from "./addresses";
import styles from "./Annotation.module.css";
import { CellPicture, CellViews } from "./CellViews";
import { cropOf } from "./crops";
import type { Cell } from "./judging";
import type { Workspace } from "./workspace";

interface Props {
  workspace: Workspace;
  field: Field;
  cell: Cell;
  /** False where the cell is already large on screen, and has only one view. */
  showsViews: boolean;
  /** The verdicts. */
  children: ReactNode;
}

/** One cell: its views, what the model and people say of it, and what was said before. */
export function CellCard({ workspace, field, cell, showsViews, children }: Props) {
  const { finding, label } = cell;
  return (
    <section aria-label={t("This cell")}>
      {showsViews &&
        (field.capture ? (
          <CellViews field={field} {...cropOf(cell, field.capture)} />
        ) : (
          <CellPicture address={findingCropAddress(cell.id)} title={t("The cell, enlarged")} />
        ))}
      <div role="status">
        <h2>{label ? describeLabel(label) : t("No verdict yet")}</h2>
        <small>
          {[
            label && !label.sides && t("By {{author}}", { author: label.author ?? "" }),
            finding &&
              t("The model says {{name}}, {{score}}", {
                name: words(finding.class_name),
                score: finding.score.toFixed(2),
              }),
          ]
            .filter(Boolean)
            .join(" · ")}
        </small>
      </div>
      {label?.sides && <Conflict workspace={workspace} label={label} />}
      {children}
      <History id={label?.id ?? cell.id} version={label?.version} />
    </section>
  );
}

function Conflict({ workspace, label }: { workspace: Workspace; label: Label }) {
  const { id, field } = label;
  return (
    <Notice tone="caution" icon={GitMerge} title={t("Both are kept until someone chooses")}>
      <ul className={styles.versions} aria-label={t("Sides of the conflict")}>
        {label.sides?.map((side) => (
          <li key={side.version}>
            <Version version={side} />
            {workspace.mayLabel && (
              <Button
                onClick={() =>
                  workspace.labels.act([{ id, field, before: label, after: side, resolves: true }])
                }
              >
                {t("Keep")}
              </Button>
            )}
          </li>
        ))}
      </ul>
    </Notice>
  );
}

function History({ id, version }: { id: string; version: string | undefined }) {
  const [open, setOpen] = useState(false);
  const history = useQuery({
    queryKey: ["label history", id, version],
    queryFn: () =>
      allPages((page) =>
        api.GET("/api/v1/labels/", { params: { query: { id, history: true, page } } }),
      ),
    enabled: open,
    // A version that is on its way joins the list once it is saved.
    refetchInterval: ({ state }) =>
      version !== undefined && !state.data?.some((it) => it.version === version) && 1000,
  });
  return (
    <details onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>{t("History")}</summary>
      <ErrorNotice error={history.error} />
      {history.data?.length === 0 && <small>{t("Nothing has been saved for this cell.")}</small>}
      <ol className={styles.versions} aria-label={t("History")}>
        {history.data?.toReversed().map((each) => (
          <li key={each.version}>
            <Version version={each} />
          </li>
        ))}
      </ol>
    </details>
  );
}

function Version({ version }: { version: Schemas["Label"] }) {
  const { x, y, width, height } = version;
  const pair = (one: number | null, other: number | null, between: string) =>
    one !== null && other !== null && `${Math.round(one)}${between}${Math.round(other)}`;
  const place = [pair(x, y, ", "), pair(width, height, " × ")].filter(Boolean);
  return (
    <div>
      <strong>{describeLabel(version)}</strong>
      <small>{[version.author, formatTime(version.created_at), ...place].join(" · ")}</small>
    </div>
  );
}
