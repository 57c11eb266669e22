// The explorer's cells as findings and labels know them.
import { useMemo } from "react";
import { v4 as uuid } from "uuid";
import { useFieldCells } from "../annotation/fieldCells";
import { BLANK, type Cell, editOf } from "../annotation/judging";
import type { Workspace } from "../annotation/workspace";
import type { Field } from "../slides/queries";
import { useFindings } from "../viewer/findings";
import { isPlaced } from "../viewer/labels";
import { type Figures, nearest } from "./figures";

export const VERDICTS = ["healthy", "infected", "unsure"] as const;
export type Verdict = (typeof VERDICTS)[number];
export type Verdicts = ReturnType<typeof useVerdicts>;

function inPlace<Mark extends { x: number; y: number }>(marks: Mark[], box: number[]) {
  const [x = 0, y = 0, width = 0] = box;
  return marks[nearest(marks, (it) => Math.hypot(it.x - x, it.y - y), width / 2) ?? -1];
}

export function useVerdicts(workspace: Workspace, field: Field, { boxes }: Figures) {
  const { slide, labels: live, classes, healthyClasses } = workspace;
  const { all, analysis, query } = useFindings(field, slide.assay);
  const { labels, labelOf, isKnown, error } = useFieldCells(workspace, field, all);
  const findings = useMemo(() => boxes.map((box) => inPlace(all, box)), [boxes, all]);
  const nearby = useMemo(() => {
    const placed = labels.filter(isPlaced);
    return boxes.map((box) => inPlace(placed, box));
  }, [boxes, labels]);
  const cells = findings.map((finding, index): Cell => {
    const label = finding ? labelOf(finding) : nearby[index];
    return { id: finding?.id ?? label?.id ?? "", field: field.id, finding, label };
  });
  const isHealthy = (name: string) => healthyClasses.includes(name);

  function verdictOf({ label }: Cell): Verdict | undefined {
    if (!label) return undefined;
    if (label.sides || label.verdict === "unsure") return "unsure";
    if (label.verdict === "artefact") return "healthy";
    const isConfirmed = label.verdict === "confirmed";
    // To reject "uninfected" does not yet say that the cell is infected.
    if (isHealthy(label.class_name)) return isConfirmed ? "healthy" : "unsure";
    return isConfirmed ? "infected" : "healthy";
  }

  /** Gives how many it left alone. Many at once never overrule a verdict or clear a suspect. */
  function give(verdict: Verdict, chosen: number[]): number {
    const sign = classes.find((name) => !isHealthy(name)) ?? "";
    const class_name = verdict === "healthy" ? (healthyClasses[0] ?? "") : sign;
    const decision = verdict === "unsure" ? { verdict } : { class_name };
    const judge = { username: live.user.username, healthyClasses, fallbackClass: sign };
    let spared = 0;
    const edits = chosen.flatMap((index) => {
      const cell = cells[index] as Cell;
      const isSuspect = cell.finding && !isHealthy(cell.finding.class_name);
      if (chosen.length > 1 && (cell.label || (verdict === "healthy" && isSuspect))) {
        spared += Number(verdictOf(cell) !== verdict);
        return [];
      }
      if (cell.id) return editOf(cell, decision, judge) ?? [];
      const [x = 0, y = 0, width = 0, height = 0] = boxes[index] ?? [];
      return { id: uuid(), field: field.id, after: { ...BLANK, x, y, width, height, ...decision } };
    });
    live.act(edits);
    return spared;
  }

  const isReady = isKnown && (!analysis || query.isSuccess) && classes.length > 0;
  // While a field is being analysed, its suspects are not yet known.
  const mayLabel = workspace.mayLabel && isReady && field.state !== "pending";
  return { ofCells: cells.map(verdictOf), give, mayLabel, error: error ?? query.error };
}
