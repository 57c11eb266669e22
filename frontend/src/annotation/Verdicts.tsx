import { Check, CircleHelp, Sparkle, Trash2, X } from "lucide-react";
import { t } from "../i18n";
import { Button } from "../ui/Button";
import { heading } from "../ui/format";
import { SHORTCUTS, useShortcut } from "../ui/shortcuts";
import styles from "./Annotation.module.css";
import { type Cell, type Decision, editOf } from "./judging";
import type { Workspace } from "./workspace";

const VERDICTS = [
  { verdict: "confirmed", icon: Check },
  { verdict: "rejected", icon: X },
  { verdict: "unsure", icon: CircleHelp },
  { verdict: "artefact", icon: Sparkle },
] as const;

interface Props {
  workspace: Workspace;
  cells: Cell[];
  /** For accepting a label that names no class. */
  fallbackClass: string;
  /** Called after a verdict or a class, which finish with a cell as a species or stage does not. */
  onJudged: () => void;
}

/** The buttons and keys that judge one cell, or many at once. */
export function Verdicts({ workspace, cells, fallbackClass, onJudged }: Props) {
  const { labels, classes, species, stages, healthyClasses } = workspace;
  const label = cells[0]?.label;
  const shared = (part: "verdict" | "class_name" | "species" | "stage") =>
    label && !label.sides && cells.every((cell) => cell.label?.[part] === label[part])
      ? label[part]
      : undefined;

  function decide(decision: Decision) {
    const judge = { username: labels.user.username, healthyClasses, fallbackClass };
    labels.act(cells.flatMap((cell) => editOf(cell, decision, judge) ?? []));
    if ("verdict" in decision || "class_name" in decision) onJudged();
  }
  const following = (names: string[], name = "") => names[names.indexOf(name) + 1] ?? "";
  useShortcut("confirmed", () => decide({ verdict: "confirmed" }));
  useShortcut("rejected", () => decide({ verdict: "rejected" }));
  useShortcut("unsure", () => decide({ verdict: "unsure" }));
  useShortcut("artefact", () => decide({ verdict: "artefact" }));
  useShortcut("remove", () => decide({ deleted: true }));
  useShortcut("chooseClass", (index) => classes[index] && decide({ class_name: classes[index] }));
  useShortcut("species", () => decide({ species: following(species, shared("species")) }));
  useShortcut("stage", () => decide({ stage: following(stages, shared("stage")) }));

  const confirmedClass = shared("verdict") === "confirmed" ? shared("class_name") : undefined;
  const details = [
    { part: "species", title: t("Species"), names: species },
    { part: "stage", title: t("Stage"), names: stages },
  ] as const;
  return (
    <>
      <div className={styles.verdicts} role="group" aria-label={t("Verdict")}>
        {VERDICTS.map(({ verdict, icon }) => (
          <Button
            key={verdict}
            icon={icon}
            aria-pressed={shared("verdict") === verdict}
            onClick={() => decide({ verdict })}
          >
            {SHORTCUTS[verdict].does}
            <kbd aria-hidden>{SHORTCUTS[verdict].keys[0]}</kbd>
          </Button>
        ))}
      </div>
      <div className={styles.chips} role="group" aria-label={t("Class")}>
        {classes.map((name, index) => (
          <Button
            key={name}
            aria-pressed={confirmedClass === name}
            onClick={() => decide({ class_name: name })}
          >
            {index < 9 && <kbd aria-hidden>{index + 1}</kbd>}
            {heading(name)}
          </Button>
        ))}
      </div>
      <div className={styles.details}>
        {details
          .filter(({ names }) => names.length)
          .map(({ part, title, names }) => (
            <label key={part}>
              <small className="row">
                {title} <kbd aria-hidden>{SHORTCUTS[part].keys[0]}</kbd>
              </small>
              <select
                value={shared(part) ?? ""}
                onChange={({ target }) => {
                  decide(part === "species" ? { species: target.value } : { stage: target.value });
                  // A select would take the next verdict's key as the start of a name.
                  target.blur();
                }}
              >
                {[...new Set(["", ...names, shared(part) ?? ""])].map((name) => (
                  <option key={name} value={name}>
                    {name ? heading(name) : "–"}
                  </option>
                ))}
              </select>
            </label>
          ))}
      </div>
      {cells.some((cell) => cell.label) && (
        <Button variant="quiet" icon={Trash2} onClick={() => decide({ deleted: true })}>
          {cells.some((cell) => cell.finding) ? t("Withdraw the verdict") : t("Delete the label")}
        </Button>
      )}
    </>
  );
}
