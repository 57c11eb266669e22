import { useMemo, useState } from "react";
import { v4 as uuid } from "uuid";
import { useSearchParams } from "wouter";
import { t } from "../i18n";
import { useShortcut } from "../ui/shortcuts";
import type { OnPress } from "../viewer/Dragging";
import { FieldResult } from "../viewer/FieldResult";
import { FieldStage } from "../viewer/FieldStage";
import viewer from "../viewer/FieldViewer.module.css";
import { FindingStepper } from "../viewer/FindingList";
import { NONE, useFindings } from "../viewer/findings";
import { FindingsSection } from "../viewer/FindingsSection";
import { describeLabel, isPlaced, type Label, lookOf } from "../viewer/labels";
import { isStack } from "../viewer/lighting";
import { FINDING, markAt, markSet, type Place, type Point, SELECTED } from "../viewer/markers";
import { usePicture } from "../viewer/picture";
import { PictureControls } from "../viewer/PictureControls";
import { galleryAddress } from "./addresses";
import layout from "./Annotation.module.css";
import { CellCard } from "./CellCard";
import { boxFrom, reshaping, within } from "./drawing";
import styles from "./Field.module.css";
import { useFieldCells } from "./fieldCells";
import { FieldProgress } from "./FieldProgress";
import { BLANK } from "./judging";
import { LabelsSection } from "./LabelsSection";
import type { SlideProps } from "./routes";
import { SearchStrip } from "./SearchStrip";
import { useSelection } from "./selection";
import { type Tool, Tools } from "./Tools";
import { Verdicts } from "./Verdicts";
import { useWorkspace } from "./workspace";
import { WorkspaceHeader } from "./WorkspaceHeader";

/** A field to label: judge its findings, and add what the model missed. */
export function AnnotatePage({ slide, fields }: SlideProps) {
  const workspace = useWorkspace(slide);
  const { labels: live, classes, healthyClasses, mayLabel } = workspace;
  const [address, setAddress] = useSearchParams();
  const field =
    fields.find(({ id }) => id === address.get("field")) ??
    fields.find(({ capture }) => capture) ??
    fields[0];
  const { capture } = field;
  const [tool, setTool] = useState<Tool>("select");
  const [chosenClass, setChosenClass] = useState<string>();
  const [showLabels, setShowLabels] = useState(true);
  const drawnClass = chosenClass ?? classes.find((name) => !healthyClasses.includes(name)) ?? "";

  const picture = usePicture(field);
  const findings = useFindings(field, slide.assay);
  const { labels, labelOf, cellOf, isKnown, error } = useFieldCells(workspace, field, findings.all);
  const { cell, inspected, select, inspect } = useSelection(address, cellOf);
  const goTo = (id: string) => setAddress({ field: id }, { replace: true });

  // A label in conflict is drawn once for each of its sides, which may lie apart.
  const placed = useMemo(
    () =>
      labels
        .flatMap(
          (label): Label | Label[] => label.sides?.map((it) => ({ ...label, ...it })) ?? label,
        )
        .filter(isPlaced),
    [labels],
  );
  const shownLabels = showLabels ? placed : NONE;
  const shownFindings = findings.visible
    ? findings.shown.filter((finding) => !(showLabels && labelOf(finding)))
    : NONE;
  const selected = cell?.label && isPlaced(cell.label) ? cell.label : cell?.finding;
  const marks = [
    markSet(shownLabels, (label) => lookOf(label, healthyClasses), describeLabel),
    markSet(shownFindings, () => FINDING),
    markSet(selected ? [selected] : NONE, () => SELECTED),
  ];

  function add(place: Place) {
    if (!mayLabel || !drawnClass || place.width === 0 || place.height === 0) return;
    const id = uuid();
    live.act([{ id, field: field.id, after: { ...BLANK, ...place, class_name: drawnClass } }]);
    setShowLabels(true);
    select(id);
  }
  function addPoint(point: Point) {
    const { x, y } = capture ? within(point, capture) : { x: NaN, y: NaN };
    if (x === point.x && y === point.y) add({ x, y, width: null, height: null });
  }
  function onClick(point: Point, resolution: number) {
    // A point may go inside a box, as a parasite lies in a cell, but not on top of a mark's centre.
    const reach = <Kind extends Place>(mark: Kind) =>
      tool === "point" ? { ...mark, width: null, height: null } : mark;
    const hit = markAt([...shownLabels, ...shownFindings].map(reach), point, resolution);
    if (!hit && tool === "point") addPoint(point);
    else select(hit?.id);
  }
  const onPress: OnPress = (press, resolution) => {
    if (!mayLabel || !capture) return undefined;
    const label = cell?.label;
    const shapeAt = label && isPlaced(label) && reshaping(label, press, resolution, capture);
    if (label && shapeAt) {
      const edit = { id: label.id, field: field.id, before: label };
      return { shapeAt, onEnd: (shape) => live.act([{ ...edit, after: { ...label, ...shape } }]) };
    }
    return tool === "box" ? { shapeAt: boxFrom(press, capture), onEnd: add } : undefined;
  };
  useShortcut("deselect", () => select(undefined));
  useShortcut("insert", () => {
    const area = picture.viewport.get().map?.visibleArea;
    if (area) addPoint({ x: area.left + area.width / 2, y: area.top + area.height / 2 });
  });

  const { shown, analysis } = findings;
  function goToNextUnjudged() {
    const at = cell?.finding ? shown.indexOf(cell.finding) : -1;
    const next = [...shown.slice(at + 1), ...shown.slice(0, at)].find((it) => !labelOf(it));
    if (at >= 0 && !cell?.label && next) inspect(next.id);
  }
  const stepping = { selected: cell?.finding, onSelect: inspect };
  return (
    <div className={layout.page} data-fills-window>
      <WorkspaceHeader
        workspace={workspace}
        view="field"
        otherView={live.lastInGallery.useValue().address ?? galleryAddress(slide.id)}
        onTravel={(edit) => {
          if (edit.field !== field.id) goTo(edit.field);
          inspect(edit.id);
        }}
      />
      <div className={styles.workspace}>
        <SearchStrip
          {...{ workspace, fields }}
          current={field}
          viewport={picture.viewport}
          onChoose={({ id }) => {
            inspect(undefined);
            goTo(id);
          }}
        />
        <div className={styles.canvas}>
          {mayLabel && (
            <Tools
              {...{ tool, classes, drawnClass }}
              takesDigits={!cell}
              onTool={setTool}
              onClass={setChosenClass}
            />
          )}
          <FieldStage
            {...{ field, picture, marks, inspected, onClick, onPress }}
            placing={tool !== "select"}
            controls={shown.length > 0 && <FindingStepper findings={shown} {...stepping} />}
          />
        </div>
        <aside className={viewer.panel} aria-label={t("This field")}>
          {cell ? (
            <CellCard {...{ workspace, field, cell }} showsViews={isStack(field) || !capture}>
              {mayLabel && isKnown && (
                <Verdicts
                  workspace={workspace}
                  cells={[cell]}
                  fallbackClass={drawnClass}
                  onJudged={goToNextUnjudged}
                />
              )}
            </CellCard>
          ) : (
            <section>
              <h2>{field.name}</h2>
              <FieldResult field={field} assay={workspace.slide.assay} />
            </section>
          )}
          <LabelsSection
            {...{ labels, error }}
            selected={cell?.label}
            visible={showLabels}
            onVisible={setShowLabels}
            onInspect={inspect}
          />
          <PictureControls field={field} picture={picture} />
          {mayLabel && capture && isKnown && (
            <FieldProgress
              key={field.id}
              {...{ workspace, field, capture, drawnClass }}
              viewport={picture.viewport}
              onSweep={() => select(undefined)}
              unjudged={findings.all.filter(
                (it) => it.score >= (analysis?.model.threshold ?? 0) && !labelOf(it),
              )}
            />
          )}
          <FindingsSection
            findings={findings}
            {...stepping}
            verdictOn={(finding) => {
              const label = labelOf(finding);
              return label && describeLabel(label);
            }}
          />
        </aside>
      </div>
    </div>
  );
}
