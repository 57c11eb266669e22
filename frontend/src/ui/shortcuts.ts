import { useEffect, useEffectEvent } from "react";
import { t } from "../i18n";

const DIGITS = ["1", "2", "3", "4", "5", "6", "7", "8", "9"];

function group<Name extends string>(title: string, rows: Record<Name, [string[], string]>) {
  const entries = Object.entries<[string[], string]>(rows);
  return Object.fromEntries(
    entries.map(([name, [keys, does]]) => [name, { keys, does, group: title }]),
  ) as Record<Name, { keys: string[]; does: string; group: string }>;
}

/** Every shortcut, in one table that both the handlers and the shortcut sheet read. */
export const SHORTCUTS = {
  ...group(t("Verdicts"), {
    confirmed: [["y"], t("Accept")],
    rejected: [["x"], t("Reject")],
    unsure: [["u"], t("Unsure")],
    artefact: [["o"], t("Artefact")],
    chooseClass: [DIGITS, t("Choose a class")],
    species: [["e"], t("Next species")],
    stage: [["t"], t("Next stage")],
    remove: [["Delete", "Backspace"], t("Delete the label")],
    undo: [["Ctrl+z"], t("Undo")],
    redo: [["Ctrl+Shift+z", "Ctrl+y"], t("Redo")],
    deselect: [["Escape"], t("Select nothing")],
    switchView: [["g"], t("Between the gallery and the field")],
    tickAll: [["Ctrl+a"], t("Tick the rest of the gallery’s page")],
  }),
  ...group(t("Labelling"), {
    select: [["v"], t("Select and move")],
    point: [["p"], t("Add points")],
    box: [["b"], t("Add boxes")],
    insert: [["i"], t("Add a point in the middle")],
    nextLabel: [["q"], t("Next label")],
    sweep: [["w"], t("Searched: go to the next area")],
    complete: [["c"], t("Fully labelled for this class")],
  }),
  ...group(t("Viewer"), {
    nextFinding: [["j"], t("Next finding")],
    previousFinding: [["k"], t("Previous finding")],
    nextField: [["]", "d"], t("Next field")],
    previousField: [["[", "a"], t("Previous field")],
    nextFrame: [["."], t("Next exposure or frame")],
    previousFrame: [[","], t("Previous exposure or frame")],
    nextLight: [["r"], t("Next kind of light")],
    zoomIn: [["+", "="], t("Zoom in")],
    zoomOut: [["-"], t("Zoom out")],
    fit: [["0"], t("Show the whole field")],
    findings: [["f"], t("Show or hide findings")],
    labels: [["l"], t("Show or hide labels")],
    probability: [["h"], t("Show or hide the probability map")],
  }),
  ...group(t("Anywhere"), {
    help: [["?"], t("Show these shortcuts")],
    slides: [["s"], t("Go to the slides")],
    models: [["m"], t("Go to the models")],
    newSlide: [["n"], t("New slide")],
    search: [["/"], t("Search the slide list")],
  }),
};

export type ShortcutName = keyof typeof SHORTCUTS;

const TAKES_KEYS =
  "input:not([type=checkbox], [type=radio], [type=range]), select, textarea, dialog";
/** Holding one of these down would pass verdicts on cells that nobody saw. */
const UNREPEATED = [SHORTCUTS.confirmed.group, SHORTCUTS.select.group];

function keyOf(event: KeyboardEvent): string | undefined {
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  // Many keyboards type brackets with AltGr, which also reports Ctrl and Alt.
  if (event.getModifierState("AltGraph")) return key;
  if (event.altKey) return undefined;
  // A French keyboard's digit row types these, unless Shift is held.
  if (/^Digit[1-57-9]$/.test(event.code) && !event.shiftKey && "&é\"'(è_ç".includes(key)) {
    return event.code.slice(-1);
  }
  return event.ctrlKey || event.metaKey ? `Ctrl+${event.shiftKey ? "Shift+" : ""}${key}` : key;
}

/** `action` gets the place of the pressed key among the shortcut's keys. */
export function useShortcut(name: ShortcutName, action: (index: number) => void): void {
  const onKey = useEffectEvent((event: KeyboardEvent) => {
    const { keys, group } = SHORTCUTS[name];
    if ((event.target as Element).closest(TAKES_KEYS)) return;
    const index = keys.indexOf(keyOf(event) ?? "");
    if (index < 0) return;
    event.preventDefault();
    if (!(event.repeat && UNREPEATED.includes(group))) action(index);
  });
  useEffect(() => {
    document.addEventListener("keydown", onKey);
    return () => document.removeEventListener("keydown", onKey);
  }, []);
}
