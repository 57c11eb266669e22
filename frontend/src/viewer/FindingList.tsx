import { ChevronLeft, ChevronRight } from "lucide-react";
import { useRef } from "react";
import { IconButton } from "../ui/Button";
import { words } from "../ui/format";
import { useKeptInView } from "../ui/scrolling";
import { useShortcut } from "../ui/shortcuts";
import styles from "./FieldViewer.module.css";
import type { Finding } from "./queries";

/** Rows come in blocks, since a heavy infection has thousands of findings in a field. */
const BLOCK = 100;

interface Props {
  findings: Finding[];
  selected: Finding | undefined;
  onSelect: (id: string | undefined) => void;
}

export function FindingStepper({ findings, selected, onSelect }: Props) {
  const index = selected ? findings.indexOf(selected) : -1;
  const next = () => onSelect(findings[(index + 1) % findings.length]?.id);
  const previous = () => onSelect(findings.at(Math.max(index, 0) - 1)?.id);
  useShortcut("nextFinding", next);
  useShortcut("previousFinding", previous);
  return (
    <>
      <IconButton icon={ChevronLeft} label="Previous finding" onClick={previous} />
      <IconButton icon={ChevronRight} label="Next finding" onClick={next} />
    </>
  );
}

export function FindingList({ findings, selected, onSelect }: Props) {
  const list = useRef<HTMLOListElement>(null);
  useKeptInView(list, selected);
  const index = selected ? findings.indexOf(selected) : -1;
  if (!findings.length) return null;

  const first = Math.max(0, Math.floor(index / BLOCK) * BLOCK);
  return (
    <div className="stack tight">
      <div className="row spread">
        <small role="status">
          {selected ? `${index + 1} of ${findings.length}` : "Best first"}
        </small>
        <small className="wide-only">
          Step with <kbd>j</kbd> <kbd>k</kbd>
        </small>
      </div>
      <ol ref={list} className={styles.findings} aria-label="Findings">
        {findings.slice(first, first + BLOCK).map((finding, row) => (
          <li key={finding.id}>
            <button
              type="button"
              aria-current={finding === selected}
              onClick={() => onSelect(finding.id)}
            >
              <small>{first + row + 1}</small>
              <span>{words(finding.class_name)}</span>
              <small>
                x {Math.round(finding.x)}, y {Math.round(finding.y)}
              </small>
              <strong>{finding.score.toFixed(2)}</strong>
            </button>
          </li>
        ))}
      </ol>
      {findings.length > BLOCK && (
        <small>
          Rows {first + 1} to {Math.min(first + BLOCK, findings.length)}. Step past the last for
          more.
        </small>
      )}
    </div>
  );
}
