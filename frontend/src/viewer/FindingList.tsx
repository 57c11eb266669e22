import { ChevronLeft, ChevronRight } from "lucide-react";
import { useRef } from "react";
import { t } from "../i18n";
import { IconButton } from "../ui/Button";
import { words } from "../ui/format";
import { useKeptInView } from "../ui/scrolling";
import { useShortcut } from "../ui/shortcuts";
import styles from "./FieldViewer.module.css";
import type { Finding } from "./findings";

/** Rows come in blocks, since a heavy infection has thousands of findings in a field. */
const BLOCK = 100;

interface Props {
  findings: Finding[];
  selected: Finding | undefined;
  onSelect: (id: string | undefined) => void;
  /** Stands in for a finding's class, where it has one. */
  verdictOn?: (finding: Finding) => string | undefined;
}

export function FindingStepper({ findings, selected, onSelect }: Props) {
  const index = selected ? findings.indexOf(selected) : -1;
  const next = () => onSelect(findings[(index + 1) % findings.length]?.id);
  const previous = () => onSelect(findings.at(Math.max(index, 0) - 1)?.id);
  useShortcut("nextFinding", next);
  useShortcut("previousFinding", previous);
  return (
    <>
      <IconButton icon={ChevronLeft} label={t("Previous finding")} onClick={previous} />
      <IconButton icon={ChevronRight} label={t("Next finding")} onClick={next} />
    </>
  );
}

export function FindingList({ findings, selected, onSelect, verdictOn }: Props) {
  const list = useRef<HTMLOListElement>(null);
  useKeptInView(list, selected);
  const index = selected ? findings.indexOf(selected) : -1;
  if (!findings.length) return null;

  const first = Math.max(0, Math.floor(index / BLOCK) * BLOCK);
  return (
    <div className="stack tight">
      <div className="row spread">
        <small role="status">
          {index >= 0
            ? t("{{n}} of {{total}}", { n: index + 1, total: findings.length })
            : t("Best first")}
        </small>
        <small className="wide-only">
          {t("Step with")} <kbd>j</kbd> <kbd>k</kbd>
        </small>
      </div>
      <ol ref={list} className={styles.findings} aria-label={t("Findings")}>
        {findings.slice(first, first + BLOCK).map((finding, row) => (
          <li key={finding.id}>
            <button
              type="button"
              aria-current={finding === selected}
              onClick={() => onSelect(finding.id)}
            >
              <small>{first + row + 1}</small>
              <span data-judged={Boolean(verdictOn?.(finding))}>
                {verdictOn?.(finding) ?? words(finding.class_name)}
              </span>
              <small>
                {finding.frame
                  ? `${t("Frame")} ${finding.frame}`
                  : `x ${Math.round(finding.x)}, y ${Math.round(finding.y)}`}
              </small>
              <strong>{finding.score.toFixed(2)}</strong>
            </button>
          </li>
        ))}
      </ol>
      {findings.length > BLOCK && (
        <small>
          {t("Rows {{first}} to {{last}}. Step past the last for more.", {
            first: first + 1,
            last: Math.min(first + BLOCK, findings.length),
          })}
        </small>
      )}
    </div>
  );
}
