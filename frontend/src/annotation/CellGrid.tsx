import { Check, CircleHelp, GitMerge, Plus, X } from "lucide-react";
import { type KeyboardEvent, type MouseEvent, useEffect, useRef } from "react";
import { t } from "../i18n";
import { heading } from "../ui/format";
import { useKeptInView } from "../ui/scrolling";
import { describeLabel } from "../viewer/labels";
import styles from "./Gallery.module.css";
import type { GalleryCell } from "./gallery";

const ICONS = { accepted: Check, rejected: X, unsure: CircleHelp, added: Plus, unreviewed: null };

interface Props {
  cells: GalleryCell[];
  current: GalleryCell;
  ticked: ReadonlySet<string>;
  addressOf: (cell: GalleryCell) => string;
  onStep: (by: number) => void;
  onTick: (cells: GalleryCell[], on: boolean) => void;
  onOpen: () => void;
}

/** A page of cells. One is current, and any may be ticked for a verdict in bulk. */
export function CellGrid({ cells, current, ticked, addressOf, onStep, onTick, onOpen }: Props) {
  const grid = useRef<HTMLDivElement>(null);
  useKeptInView(grid, current.id);
  useEffect(() => grid.current?.focus({ preventScroll: true }), []);
  const at = cells.indexOf(current);
  const toggle = (cell: GalleryCell) => onTick([cell], !ticked.has(cell.id));

  function onKeyDown(event: KeyboardEvent) {
    const columns = () => getComputedStyle(event.currentTarget).gridTemplateColumns.split(" ");
    const action = {
      ArrowRight: () => onStep(1),
      ArrowLeft: () => onStep(-1),
      ArrowDown: () => onStep(columns().length),
      ArrowUp: () => onStep(-columns().length),
      " ": () => toggle(current),
      Enter: onOpen,
    }[event.key];
    if (!action || event.altKey) return;
    event.preventDefault();
    action();
  }

  function onClick(event: MouseEvent, cell: GalleryCell, index: number) {
    const onTickBox = (event.target as Element).closest("[data-tick]");
    if (event.shiftKey) onTick(cells.slice(Math.min(at, index), Math.max(at, index) + 1), true);
    else if (onTickBox || event.ctrlKey || event.metaKey) toggle(cell);
    onStep(index - at);
  }

  return (
    <div
      ref={grid}
      className={styles.grid}
      role="listbox"
      aria-label={t("Cells")}
      aria-multiselectable
      aria-activedescendant={`cell-${current.id}`}
      tabIndex={0}
      onKeyDown={onKeyDown}
    >
      {cells.map((cell, index) => {
        const { id, finding, label, standing } = cell;
        const Icon = label?.sides ? GitMerge : ICONS[standing];
        const unjudged = finding ? heading(finding.class_name) : t("Deleted");
        return (
          <div
            key={id}
            id={`cell-${id}`}
            role="option"
            aria-selected={ticked.has(id)}
            aria-current={cell === current}
            data-standing={standing}
            onClick={(event) => onClick(event, cell, index)}
            onDoubleClick={onOpen}
          >
            <img
              src={addressOf(cell)}
              alt=""
              draggable={false}
              loading="lazy"
              fetchPriority="low"
            />
            <span data-tick aria-hidden>
              <span>{ticked.has(id) && <Check />}</span>
            </span>
            <p>
              {Icon && <Icon />}
              <span>{label ? describeLabel(label) : unjudged}</span>
              {!label && finding?.score.toFixed(2)}
            </p>
          </div>
        );
      })}
    </div>
  );
}
