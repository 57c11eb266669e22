import { lazy, Suspense, useCallback, useMemo, useState } from "react";
import { ModelCredit } from "../models/ModelCredit";
import { type Field, useAssay } from "../slides/queries";
import { fieldStatus, SIMULATED } from "../slides/states";
import { ErrorBoundary } from "../ui/ErrorBoundary";
import { Facts } from "../ui/Facts";
import { ErrorNotice } from "../ui/Form";
import { Loading, Placeholder, Unloaded } from "../ui/Placeholder";
import { useShortcut } from "../ui/shortcuts";
import { Badge } from "../ui/Status";
import { FieldResult } from "./FieldResult";
import styles from "./FieldViewer.module.css";
import { FindingList, FindingStepper } from "./FindingList";
import { LayerSwitch } from "./LayerSwitch";
import { LightChooser } from "./LightChooser";
import { type Choice, lightingOf } from "./lighting";
import { isPlaced, useFindings, useLabels } from "./queries";
import { ScoreSlider } from "./ScoreSlider";

// OpenLayers is half of all the code to fetch, and only this needs it.
const Stage = lazy(async () => ({ default: (await import("./Stage")).Stage }));

const NO_MARKS: never[] = [];

/** A field's picture and the panel beside it. Its settings carry over from field to field. */
export function FieldViewer({ field, assay }: { field: Field; assay: string }) {
  const { capture, analysis } = field;
  const [chosenScore, setChosenScore] = useState<number>();
  const [choice, setChoice] = useState<Choice>({});
  const [selectedId, setSelectedId] = useState<string>();
  const [showFindings, setShowFindings] = useState(true);
  const [showHealthy, setShowHealthy] = useState(false);
  const [showLabels, setShowLabels] = useState(true);
  useShortcut("findings", () => setShowFindings(!showFindings));
  useShortcut("labels", () => setShowLabels(!showLabels));

  const findings = useFindings(field);
  // Every red cell of a thin film is a finding, and the healthy ones would bury the others.
  const healthyClasses = useAssay(assay)?.healthy_classes;
  const signs = useMemo(
    () => findings.data?.filter((finding) => !healthyClasses?.includes(finding.class_name)),
    [findings.data, healthyClasses],
  );
  const findsHealthy = signs?.length !== findings.data?.length;
  const hidesHealthy = findsHealthy && !showHealthy;
  const offered = (showHealthy ? findings.data : signs) ?? NO_MARKS;
  const minScore = chosenScore ?? analysis?.model.threshold ?? 0;
  const shown = useMemo(
    () => offered.filter((finding) => finding.score >= minScore),
    [offered, minScore],
  );
  const selected = shown.find((finding) => finding.id === selectedId);
  const selection = { findings: shown, selected, onSelect: setSelectedId };

  const labels = useLabels(field);
  const placedLabels = useMemo(
    () =>
      labels.data
        ?.filter(isPlaced)
        .filter((label) => !(hidesHealthy && healthyClasses?.includes(label.class_name))) ??
      NO_MARKS,
    [labels.data, hidesHealthy, healthyClasses],
  );
  const wholeFieldClasses = labels.data?.flatMap((label) =>
    isPlaced(label) ? [] : label.class_name,
  );

  const lighting = lightingOf(field, choice);
  const lightQuery = lighting?.query ?? "";
  const tileAddress = useCallback(
    (level: number, column: number, row: number) =>
      `/api/v1/fields/${field.id}/tiles/${level}/${column}/${row}/${lightQuery}`,
    [field.id, lightQuery],
  );

  const status = fieldStatus(field);
  const pixelSizeUm = capture?.optics.pixel_size_um;
  return (
    <>
      <ErrorBoundary what="the picture">
        <Suspense fallback={<Loading what="the viewer" />}>
          {capture ? (
            <Stage
              key={field.id}
              name={field.name}
              capture={capture}
              tileAddress={tileAddress}
              findings={showFindings ? shown : NO_MARKS}
              labels={showLabels ? placedLabels : NO_MARKS}
              selected={selected}
              markSelected={showFindings}
              onPick={(mark) => setSelectedId(mark?.id)}
              controls={shown.length > 0 && <FindingStepper {...selection} />}
            >
              {capture.optics.simulated && <Badge {...SIMULATED} />}
              {field.state !== "analysed" && (
                <Badge {...status} title={`${status.title}: not searched`} />
              )}
            </Stage>
          ) : (
            <Placeholder icon={status.icon} title="No picture">
              {field.state === "pending" ? "It is on its way." : "This field could not be stored."}
            </Placeholder>
          )}
        </Suspense>
      </ErrorBoundary>
      <aside className={styles.panel} aria-label="This field">
        <section>
          <h2>{field.name}</h2>
          <FieldResult field={field} />
        </section>
        {lighting && (
          <section>
            <LightChooser field={field} lighting={lighting} onChoose={setChoice} />
          </section>
        )}
        {analysis && field.state === "analysed" && (
          <section>
            {findings.data ? (
              <>
                <LayerSwitch
                  layer="findings"
                  total={shown.length}
                  on={showFindings}
                  onChange={setShowFindings}
                />
                {findsHealthy && (
                  <label className="row">
                    <input
                      type="checkbox"
                      checked={showHealthy}
                      onChange={(event) => setShowHealthy(event.target.checked)}
                    />
                    Include healthy cells
                  </label>
                )}
                <ScoreSlider
                  scores={offered.map((finding) => finding.score)}
                  floor={analysis.min_score}
                  threshold={analysis.model.threshold}
                  value={minScore}
                  onChange={setChosenScore}
                />
                <FindingList {...selection} />
              </>
            ) : (
              <Unloaded what="the findings" query={findings} />
            )}
          </section>
        )}
        {field.label_count > 0 && (
          <section>
            <LayerSwitch
              layer="labels"
              total={placedLabels.length + (wholeFieldClasses?.length ?? 0)}
              on={showLabels}
              onChange={setShowLabels}
            />
            <ErrorNotice error={labels.error} />
          </section>
        )}
        {capture && (
          <section>
            <Facts
              facts={[
                ["Model", analysis && <ModelCredit model={analysis.model} />],
                ["Labelled as", wholeFieldClasses?.join(", ")],
                ["Size", `${capture.width} × ${capture.height} px`],
                ["Pixel size", pixelSizeUm ? `${pixelSizeUm} µm, as stated` : "Not stated"],
              ]}
            />
          </section>
        )}
      </aside>
    </>
  );
}
