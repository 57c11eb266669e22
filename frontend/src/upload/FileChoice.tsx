import { X } from "lucide-react";
import type { Dispatch, SetStateAction } from "react";
import { IconButton } from "../ui/Button";
import { Input } from "../ui/Form";
import { count, formatBytes } from "../ui/format";
import { DropZone } from "./DropZone";
import styles from "./FileChoice.module.css";
import { addFiles, type ChosenFile, totalBytes } from "./selection";

const MOST_LISTED = 200;

interface Props {
  chosen: ChosenFile[];
  setChosen: Dispatch<SetStateAction<ChosenFile[]>>;
}

/** The part that every upload form has: its files and their pixel size. */
export function FileChoice({ chosen, setChosen }: Props) {
  return (
    <>
      <DropZone onFiles={(more) => setChosen((held) => addFiles(held, more))} />
      {chosen.length > 0 && (
        <div className="stack tight">
          <div className="row spread">
            <strong role="status">
              {count(chosen.length, "file")}, {formatBytes(totalBytes(chosen))}
            </strong>
            <button type="button" className="link" onClick={() => setChosen([])}>
              Remove all
            </button>
          </div>
          <ul className={styles.files} aria-label="Chosen files">
            {chosen.slice(0, MOST_LISTED).map((entry) => (
              <li key={entry.path}>
                <span>{entry.path}</span>
                <small>{formatBytes(entry.file.size)}</small>
                <IconButton
                  icon={X}
                  label={`Remove ${entry.path}`}
                  onClick={() => setChosen(chosen.filter((other) => other !== entry))}
                />
              </li>
            ))}
            {chosen.length > MOST_LISTED && (
              <li className="muted">and {count(chosen.length - MOST_LISTED, "more file")}</li>
            )}
          </ul>
        </div>
      )}
      <Input
        label="Pixel size in µm (optional)"
        name="pixelSize"
        inputMode="decimal"
        autoComplete="off"
        hint="At the specimen, not the sensor. It overrides what the files and setup.toml state."
      />
    </>
  );
}

/** Reads the form's pixel size, written with a decimal point or a decimal comma. */
export function pixelSizeUm(value: (name: string) => string): number | undefined {
  const text = value("pixelSize").trim();
  if (!text) return undefined;
  const size = Number(text.replace(",", "."));
  if (size > 0 && Number.isFinite(size)) return size;
  throw new Error(`The pixel size must be a number above zero, such as 0.07, not “${text}”.`);
}
