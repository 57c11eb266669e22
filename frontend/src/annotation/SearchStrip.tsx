import { useRef } from "react";
import { t } from "../i18n";
import type { Field } from "../slides/queries";
import { fieldStatus } from "../slides/states";
import { words } from "../ui/format";
import { useKeptInView } from "../ui/scrolling";
import { useShortcut } from "../ui/shortcuts";
import type { Area } from "../viewer/markers";
import type { Picture } from "../viewer/picture";
import type { Capture } from "../viewer/tiles";
import styles from "./Field.module.css";
import { type Searched, shareSearched, wholeOf } from "./searching";
import type { Workspace } from "./workspace";

interface Props {
  workspace: Workspace;
  fields: Field[];
  current: Field;
  viewport: Picture["viewport"];
  onChoose: (field: Field) => void;
}

/** The slide's fields, each with the areas that were searched and the classes fully labelled. */
export function SearchStrip({ workspace, fields, current, viewport, onChoose }: Props) {
  const strip = useRef<HTMLElement>(null);
  useKeptInView(strip, current.id);
  const step = (by: number) => onChoose(fields[fields.indexOf(current) + by] ?? current);
  useShortcut("nextField", () => step(1));
  useShortcut("previousField", () => step(-1));
  const { area } = viewport.useValue();
  return (
    <nav ref={strip} className={styles.strip} aria-label={t("Fields")}>
      {fields.map((field) => {
        const { id, name, capture } = field;
        const { searched, complete_classes: complete } = workspace.marksOf(id);
        const share = capture ? shareSearched(wholeOf(capture), searched) : 0;
        const view = field === current ? area : undefined;
        return (
          <button
            key={id}
            type="button"
            title={name}
            aria-current={field === current}
            onClick={() => onChoose(field)}
          >
            {capture && <SearchedMap {...{ id, capture, searched, view }} />}
            <span className={styles.name}>
              <bdi>{name}</bdi>
            </span>
            <span className="muted">
              {share
                ? t("{{percent}}% searched", { percent: Math.floor(100 * share) })
                : fieldStatus(field).title}
            </span>
            {complete.length > 0 && (
              <span className="muted">
                {t("Complete: {{classes}}", { classes: complete.map(words).join(", ") })}
              </span>
            )}
          </button>
        );
      })}
    </nav>
  );
}

function SearchedMap(props: { id: string; capture: Capture; searched: Searched[]; view?: Area }) {
  const { id, capture, searched, view } = props;
  const outline = ({ x, y, width, height }: Searched) =>
    `M${x - width / 2} ${y - height / 2}h${width}v${height}h${-width}z`;
  return (
    <div className={styles.searched} style={{ aspectRatio: capture.width / capture.height }}>
      <img src={`/api/v1/fields/${id}/thumbnail/`} alt="" loading="lazy" />
      <svg
        viewBox={`0 0 ${capture.width} ${capture.height}`}
        preserveAspectRatio="none"
        aria-hidden
      >
        <path data-searched d={searched.map(outline).join("")} />
        {view && (
          <rect data-view x={view.left} y={view.top} width={view.width} height={view.height} />
        )}
      </svg>
    </div>
  );
}
