import { ShieldAlert } from "lucide-react";
import { useState } from "react";
import type { Workspace } from "../annotation/workspace";
import { t } from "../i18n";
import type { Field } from "../slides/queries";
import { ErrorNotice } from "../ui/Form";
import { formatNumber } from "../ui/format";
import { useShortcut } from "../ui/shortcuts";
import { Notice } from "../ui/Status";
import { ClusterPicture, pictureAddress } from "./ClusterPicture";
import { ClusterVerdicts, LabelButtons } from "./ClusterVerdicts";
import { Dendrogram } from "./Dendrogram";
import styles from "./Explorer.module.css";
import { type Figures, NOTHING } from "./figures";
import { SingularValues } from "./SingularValues";
import { BaseSpectra, CellSpectra, MeanSpectra } from "./Spectra";
import { useVerdicts, type Verdict } from "./verdicts";

const SHOWN_CELLS = 120;

interface Props {
  workspace: Workspace;
  field: Field;
  figures: Figures;
}

/** The figures of one field, which share one selection of cells. */
export function Explorer({ workspace, field, figures }: Props) {
  const [selection, onSelect] = useState(NOTHING);
  const [mode, onMode] = useState(figures.modes[0] ?? "");
  const [spared, setSpared] = useState(0);
  const verdicts = useVerdicts(workspace, field, figures);
  useShortcut("deselect", () => onSelect(NOTHING));
  const onLabel = (verdict: Verdict, cells: number[]) => setSpared(verdicts.give(verdict, cells));
  const linked = { figures, selection, onSelect };
  const selected = [...selection.cells];
  const { width, height } = figures;
  return (
    <>
      <ErrorNotice error={verdicts.error} />
      <div className="columns">
        <ClusterPicture {...linked} {...{ mode, onMode }} field={field.id} />
        <div className="stack">
          <ClusterVerdicts {...linked} {...{ verdicts, onLabel }} />
          {spared > 0 && (
            <Notice
              tone="caution"
              icon={ShieldAlert}
              title={t("Cells left as they were: {{number}}", { number: formatNumber(spared) })}
            >
              {t("They have another verdict, or the model suspects them. Judge them one by one.")}
            </Notice>
          )}
          <section className="card padded stack tight" aria-label={t("Selected cells")}>
            <div className="row spread">
              <h2 aria-live="polite">
                {t("Selected: {{number}}", { number: formatNumber(selected.length) })}
              </h2>
              {verdicts.mayLabel && selected.length > 0 && (
                <LabelButtons of={t("the selection")} onLabel={(it) => onLabel(it, selected)} />
              )}
            </div>
            <div className={styles.crops}>
              {selected.slice(0, SHOWN_CELLS).map((cell) => {
                const [x = 0, y = 0, side = 0] = figures.boxes[cell] ?? [];
                return (
                  <button
                    key={cell}
                    type="button"
                    aria-label={t("Cell {{number}}", { number: cell + 1 })}
                    data-cluster={figures.clusters[cell]}
                    onClick={() => onSelect({ cells: new Set([cell]) })}
                  >
                    <svg
                      viewBox={[x - 0.7 * side, y - 0.7 * side, 1.4 * side, 1.4 * side].join(" ")}
                    >
                      <image href={pictureAddress(field.id, mode)} {...{ width, height }} />
                    </svg>
                  </button>
                );
              })}
            </div>
          </section>
        </div>
      </div>
      <div className="columns">
        <Dendrogram {...linked} />
        <SingularValues {...linked} />
      </div>
      <CellSpectra {...linked} />
      <MeanSpectra {...linked} />
      <BaseSpectra {...linked} />
    </>
  );
}
