import { X } from "lucide-react";
import { t } from "../i18n";
import { IconButton } from "../ui/Button";
import { Checkbox } from "../ui/Form";
import { count, formatBytes } from "../ui/format";
import { DropZone } from "./DropZone";
import styles from "./FileChoice.module.css";
import { OpticsInputs, statedOptics } from "./OpticsInputs";
import { totalBytes } from "./selection";
import type { Choice } from "./useChoice";

const MOST_LISTED = 200;

/** The part that every upload form has: its files and how to read them. */
export function FileChoice({ choice, assay }: { choice: Choice; assay: string }) {
  const { chosen } = choice;
  return (
    <>
      <DropZone onFiles={choice.add} onPhoto={choice.addPhoto} />
      {chosen.length > 0 && (
        <div className="stack tight">
          <div className="row spread">
            <strong role="status">
              {count(chosen.length, "file")}, {formatBytes(totalBytes(chosen))}
            </strong>
            <button type="button" className="link" onClick={() => choice.remove(chosen)}>
              {t("Remove all")}
            </button>
          </div>
          <ul className={styles.files} aria-label={t("Chosen files")}>
            {chosen.slice(0, MOST_LISTED).map((entry) => (
              <li key={entry.path}>
                <span>{entry.path}</span>
                <small>{formatBytes(entry.file.size)}</small>
                <IconButton
                  icon={X}
                  label={t("Remove {{name}}", { name: entry.path })}
                  onClick={() => choice.remove([entry])}
                />
              </li>
            ))}
            {chosen.length > MOST_LISTED && (
              <li className="muted">+ {count(chosen.length - MOST_LISTED, "file")}</li>
            )}
          </ul>
        </div>
      )}
      <OpticsInputs assay={assay} />
      {chosen.some(({ path }) => /(^|\/)labels\.csv$|\.(xml|json|geojson|txt)$/i.test(path)) && (
        <Checkbox
          label={t("labels.csv covers every class of this assay")}
          name="labelsComplete"
          hint={t(
            "Tick it if a class that the file lacks is truly absent, as on a healthy slide. Its fields can then be trained on beside any others.",
          )}
        />
      )}
    </>
  );
}

export function fileOptions(value: (name: string) => string) {
  return { optics: statedOptics(value), labelsComplete: Boolean(value("labelsComplete")) };
}
