import { skipToken, useQuery } from "@tanstack/react-query";
import { useMemo, useState } from "react";
import { t } from "../i18n";
import { ModelCredit } from "../models/ModelCredit";
import { ScaleCalibration } from "../reconstruction/ScaleCalibration";
import type { Field } from "../slides/queries";
import { fieldStatus } from "../slides/states";
import { Facts } from "../ui/Facts";
import { ErrorNotice } from "../ui/Form";
import { useShortcut } from "../ui/shortcuts";
import { Badge } from "../ui/Status";
import { FieldResult } from "./FieldResult";
import { FieldStage } from "./FieldStage";
import styles from "./FieldViewer.module.css";
import { FindingStepper } from "./FindingList";
import { NONE, useFindings } from "./findings";
import { FindingsSection } from "./FindingsSection";
import { describeLabel, fetchLabels, isPlaced, lookOf } from "./labels";
import { LayerSwitch } from "./LayerSwitch";
import { FINDING, markAt, markSet, SELECTED } from "./markers";
import { usePicture } from "./picture";
import { PictureControls } from "./PictureControls";

/** A field's picture and the panel beside it. Its settings carry over from field to field. */
export function FieldViewer({ field, assay }: { field: Field; assay: string }) {
  const { capture, analysis } = field;
  const [selectedId, setSelectedId] = useState<string>();
  const [showLabels, setShowLabels] = useState(true);
  useShortcut("labels", () => setShowLabels(!showLabels));

  const picture = usePicture(field);
  const findings = useFindings(field, assay);
  const { shown, visible, healthyClasses } = findings;
  const selected = shown.find((finding) => finding.id === selectedId);
  function onSelect(id: string | undefined) {
    setSelectedId(id);
    const frame = shown.find((finding) => finding.id === id)?.frame;
    if (frame) picture.setChoice({ frame });
  }
  const selection = { selected, onSelect };

  const listing = useQuery({
    queryKey: ["labels", field.id, field.label_count],
    queryFn: field.label_count ? () => fetchLabels(field.id) : skipToken,
  });
  const labels = listing.data?.labels ?? NONE;
  const hidesHealthy = findings.findsHealthy && !findings.showHealthy;
  const placed = useMemo(
    () =>
      labels
        .filter(isPlaced)
        .filter((label) => !(hidesHealthy && healthyClasses.includes(label.class_name))),
    [labels, hidesHealthy, healthyClasses],
  );
  const wholeField = labels.filter((label) => !isPlaced(label));
  const marks = [
    markSet(showLabels ? placed : NONE, (label) => lookOf(label, healthyClasses)),
    markSet(visible && !capture?.is_recording ? shown : NONE, () => FINDING),
    markSet(visible && selected ? [selected] : NONE, () => SELECTED),
  ];

  const status = fieldStatus(field);
  return (
    <>
      <FieldStage
        field={field}
        picture={picture}
        marks={marks}
        inspected={selected}
        onClick={(point, resolution) =>
          setSelectedId(markAt(visible ? shown : NONE, point, resolution)?.id)
        }
        controls={shown.length > 0 && <FindingStepper findings={shown} {...selection} />}
      >
        {field.state !== "analysed" && (
          <Badge {...status} title={t("{{state}}: not searched", { state: status.title })} />
        )}
      </FieldStage>
      <aside className={styles.panel} aria-label={t("This field")}>
        <section>
          <h2>{field.name}</h2>
          <FieldResult field={field} assay={assay} />
        </section>
        <PictureControls field={field} picture={picture} />
        <FindingsSection findings={findings} {...selection} />
        {field.label_count > 0 && (
          <section>
            <LayerSwitch
              layer="labels"
              total={placed.length + wholeField.length}
              on={showLabels}
              onChange={setShowLabels}
            />
            <ErrorNotice error={listing.error} />
          </section>
        )}
        {capture && (
          <section>
            <Facts
              facts={[
                [t("Model"), analysis && <ModelCredit model={analysis.model} />],
                [t("Labelled as"), wholeField.map(describeLabel).join("; ")],
                [t("Size"), `${capture.width} × ${capture.height} px`],
              ]}
            />
          </section>
        )}
        <ScaleCalibration field={field} view={picture.view} />
      </aside>
    </>
  );
}
