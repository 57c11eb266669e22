import type { ComponentProps } from "react";
import { t } from "../i18n";
import { Unloaded } from "../ui/Placeholder";
import { FindingList } from "./FindingList";
import type { Findings } from "./findings";
import { LayerSwitch } from "./LayerSwitch";
import { ScoreSlider } from "./ScoreSlider";

type Props = Omit<ComponentProps<typeof FindingList>, "findings"> & { findings: Findings };

export function FindingsSection({ findings, ...list }: Props) {
  const { analysis, query, shown } = findings;
  if (!analysis) return null;
  if (!query.data)
    return (
      <section>
        <Unloaded what={t("the findings")} query={query} />
      </section>
    );
  return (
    <section>
      <LayerSwitch
        layer="findings"
        total={shown.length}
        on={findings.visible}
        onChange={findings.setVisible}
      />
      {findings.findsHealthy && (
        <label className="row">
          <input
            type="checkbox"
            checked={findings.showHealthy}
            onChange={(event) => findings.setShowHealthy(event.target.checked)}
          />
          {t("Include healthy cells")}
        </label>
      )}
      <ScoreSlider
        scores={findings.offered.map((finding) => finding.score)}
        floor={analysis.min_score}
        threshold={analysis.model.threshold}
        value={findings.minScore}
        onChange={findings.setChosenScore}
      />
      <FindingList findings={shown} {...list} />
    </section>
  );
}
