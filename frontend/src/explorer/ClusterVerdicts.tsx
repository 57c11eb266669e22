import { t } from "../i18n";
import { Button } from "../ui/Button";
import { formatNumber } from "../ui/format";
import { marker } from "./ClusterPicture";
import styles from "./Explorer.module.css";
import { type Linked, membersOf, picked } from "./figures";
import { Figure } from "./Plot";
import { type Verdict, VERDICTS, type Verdicts } from "./verdicts";

const TITLES = { healthy: t("Healthy"), infected: t("Infected"), unsure: t("Unsure") };

export function LabelButtons(props: { of: string; onLabel: (verdict: Verdict) => void }) {
  return (
    <div className="row" role="group" aria-label={t("Label {{what}}", { what: props.of })}>
      <small>{t("Label as")}</small>
      {VERDICTS.map((verdict) => (
        <Button key={verdict} onClick={() => props.onLabel(verdict)}>
          {TITLES[verdict]}
        </Button>
      ))}
    </div>
  );
}

interface Props extends Linked {
  verdicts: Verdicts;
  onLabel: (verdict: Verdict, cells: number[]) => void;
}

export function ClusterVerdicts({ figures, selection, onSelect, verdicts, onLabel }: Props) {
  const choosing = (cells: number[]) => ({
    "aria-pressed": cells.length > 0 && cells.every((cell) => selection.cells.has(cell)),
    disabled: !cells.length,
    onClick: ({ shiftKey }: { shiftKey: boolean }) => onSelect(picked(selection, cells, shiftKey)),
  });
  return (
    <Figure
      title={t("Clusters against verdicts")}
      hint={t("Healthy blood has clusters too, so a cluster is never a diagnosis.")}
    >
      {membersOf(figures).map((members, cluster) => {
        const name = t("Cluster {{number}}", { number: cluster + 1 });
        const selected = members.filter((cell) => selection.cells.has(cell)).length;
        return (
          <div
            key={cluster}
            className={styles.cluster}
            data-cluster={cluster}
            role="group"
            aria-label={name}
          >
            <div className="row spread">
              <Button {...choosing(members)}>
                <svg viewBox="-2 -2 4 4" aria-hidden>
                  <path d={marker(cluster, 0, 0, 1.2)} />
                </svg>
                {name}
                <small>
                  {selected > 0 && `${formatNumber(selected)} / `}
                  {formatNumber(members.length)}
                </small>
              </Button>
              {verdicts.mayLabel && (
                <LabelButtons of={name} onLabel={(verdict) => onLabel(verdict, members)} />
              )}
            </div>
            <div className={styles.shares}>
              {[...VERDICTS, undefined].map((verdict) => {
                const cells = members.filter((cell) => verdicts.ofCells[cell] === verdict);
                return (
                  <button key={verdict ?? "none"} type="button" {...choosing(cells)}>
                    <small>{verdict ? TITLES[verdict] : t("No verdict")}</small>{" "}
                    {formatNumber(cells.length)}
                    <span style={{ width: `${(100 * cells.length) / members.length}%` }} />
                  </button>
                );
              })}
            </div>
          </div>
        );
      })}
    </Figure>
  );
}
