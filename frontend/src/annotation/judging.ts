// What a key or a button makes of a cell.
import type { Finding } from "../viewer/findings";
import type { Content, Label, Verdict } from "../viewer/labels";
import type { Edit } from "./SlideLabels";

/** A finding, a label that the model missed, or a finding with the label that speaks for it. */
export interface Cell {
  id: string;
  field: string;
  finding?: Finding;
  label?: Label;
}

export type Decision =
  | { verdict: Verdict }
  | { class_name: string }
  | { species: string }
  | { stage: string }
  | { deleted: true };

export const BLANK: Content = {
  ...{ class_name: "", verdict: "confirmed", species: "", stage: "" },
  ...{ x: null, y: null, width: null, height: null, finding: null, deleted: false },
};

interface Judge {
  username: string;
  healthyClasses: readonly string[];
  /** For accepting a label that names no class. */
  fallbackClass: string;
}

/** Undefined if it would only repeat the judge's own word. Agreeing with another's is a version. */
export function editOf(
  { field, finding, label, id }: Cell,
  decision: Decision,
  { username, healthyClasses, fallbackClass }: Judge,
): Edit | undefined {
  if ("deleted" in decision && !label) return undefined;
  const before: Content = label ?? { ...BLANK, ...placeOf(finding), finding: id };
  const after: Content = { ...before, ...("deleted" in decision ? {} : CONFIRMED), ...decision };
  if (!("class_name" in decision || "deleted" in decision)) {
    const isHealthy = (name: string) => healthyClasses.includes(name);
    const own = label?.class_name ?? "";
    // Accepting agrees with the model, and keeps a finer class, such as a stage, that does too.
    const keepsOwn = own && (!finding || isHealthy(own) === isHealthy(finding.class_name));
    after.class_name = keepsOwn ? own : (finding?.class_name ?? "");
    if (after.verdict === "confirmed") after.class_name ||= fallbackClass;
  }
  if (after.verdict !== "confirmed" || healthyClasses.includes(after.class_name)) {
    after.species = after.stage = "";
  }
  const keys = Object.keys(BLANK) as (keyof Content)[];
  // What someone imported or carried over is not yet their verdict.
  const isCopy = label?.source === "imported" || label?.source === "carried";
  const isOwn = label?.author === username && !label.sides && !isCopy;
  if (isOwn && keys.every((key) => label[key] === after[key])) return undefined;
  // A verdict takes its finding's id, so that two people's verdicts on one cell meet.
  return { id: label?.id ?? id, field, before: label, after };
}

const CONFIRMED = { verdict: "confirmed" } as const;

function placeOf(finding: Finding | undefined) {
  return finding && { x: finding.x, y: finding.y, width: finding.width, height: finding.height };
}

/** The label that stands under an id: the newest that is known, unless that deletes it. */
export function standingLabel(
  id: string,
  changes: ReadonlyMap<string, Label>,
  listed: ReadonlyMap<string, Label>,
): Label | undefined {
  const label = changes.get(id) ?? listed.get(id);
  return label?.deleted ? undefined : label;
}
