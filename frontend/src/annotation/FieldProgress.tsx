import { Footprints, ImageUp } from "lucide-react";
import { useState } from "react";
import { t } from "../i18n";
import type { Field } from "../slides/queries";
import { Button, ButtonLink } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { count, heading, words } from "../ui/format";
import { useShortcut } from "../ui/shortcuts";
import type { Finding } from "../viewer/findings";
import type { Picture } from "../viewer/picture";
import type { Capture } from "../viewer/tiles";
import { withQuery } from "./addresses";
import { nextUnsearched } from "./searching";
import type { Workspace } from "./workspace";

/** Further out than one image pixel to a screen pixel, a parasite can hide between them. */
const COARSEST_SEARCH = 1;

interface Props {
  workspace: Workspace;
  field: Field;
  capture: Capture;
  viewport: Picture["viewport"];
  drawnClass: string;
  /** The findings at the threshold that have no verdict. */
  unjudged: Finding[];
  onSweep: () => void;
}

/** Records what was searched, and for which classes the field is fully labelled. */
export function FieldProgress({ workspace, field, capture, viewport, ...props }: Props) {
  const { slide, labels, classes } = workspace;
  const { searched, complete_classes: complete } = workspace.marksOf(field.id);
  const [sweptOut, setSweptOut] = useState(false);
  const [asking, setAsking] = useState<string>();

  function sweep() {
    const { map, isDrawn } = viewport.get();
    if (!map || !isDrawn) return;
    const { left, top, width, height } = map.visibleArea;
    const [x0, x1] = [Math.max(left, 0), Math.min(left + width, capture.width)];
    const [y0, y1] = [Math.max(top, 0), Math.min(top + height, capture.height)];
    const area = { x: (x0 + x1) / 2, y: (y0 + y1) / 2, width: x1 - x0, height: y1 - y0 };
    const counts = map.resolution <= COARSEST_SEARCH;
    if (counts) labels.markSearched({ field: field.id, ...area });
    const zoom = Math.min(COARSEST_SEARCH / map.resolution, 1);
    const screen = { width: width * zoom, height: height * zoom };
    const next = nextUnsearched(capture, screen, counts ? [...searched, area] : searched);
    setSweptOut(!next);
    props.onSweep();
    if (next) map.jumpTo(next, Math.min(map.resolution, COARSEST_SEARCH));
  }

  const unjudgedOf = (name: string) => props.unjudged.filter((it) => it.class_name === name).length;
  function mark(name: string, kind: "complete" | "incomplete") {
    setAsking(undefined);
    labels.act([], [{ field: field.id, kind, class_name: name }]);
  }
  function toggle(name: string) {
    if (complete.includes(name)) mark(name, "incomplete");
    else if (unjudgedOf(name)) setAsking(name);
    else mark(name, "complete");
  }
  useShortcut("sweep", sweep);
  useShortcut("complete", () => toggle(props.drawnClass));

  return (
    <section>
      <Button icon={Footprints} onClick={sweep}>
        {t("Searched: go to the next area")} <kbd aria-hidden>w</kbd>
      </Button>
      {sweptOut && <small role="status">{t("The whole field has been searched.")}</small>}
      <fieldset>
        <legend>{t("Fully labelled for")}</legend>
        <div className="row">
          {[...new Set([...classes, ...complete])].map((name) => (
            <label key={name} className="row">
              <input
                type="checkbox"
                checked={complete.includes(name)}
                onChange={() => toggle(name)}
              />
              {heading(name)}
            </label>
          ))}
        </div>
      </fieldset>
      <small>{t("Only a fully labelled field teaches a model what to ignore.")}</small>
      <ButtonLink
        variant="quiet"
        icon={ImageUp}
        href={withQuery(`/slides/${slide.id}/carry`, { field: field.id })}
      >
        {t("Carry labels from another image")}
      </ButtonLink>
      {asking && (
        <Dialog title={t("Some findings have no verdict")} onClose={() => setAsking(undefined)}>
          <p>
            {t(
              "This field has {{candidates}} for {{name}} that nobody has judged. If it is fully labelled, training takes them for background.",
              { candidates: count(unjudgedOf(asking), "candidate"), name: words(asking) },
            )}
          </p>
          <div className="row">
            <Button variant="primary" onClick={() => setAsking(undefined)}>
              {t("Judge them first")}
            </Button>
            <Button onClick={() => mark(asking, "complete")}>{t("It is fully labelled")}</Button>
          </div>
        </Dialog>
      )}
    </section>
  );
}
