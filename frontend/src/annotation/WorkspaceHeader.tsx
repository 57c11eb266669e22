import { Cloud, Eye, LayoutGrid, Redo2, ScanSearch, Undo2 } from "lucide-react";
import { Link, useLocation } from "wouter";
import { t } from "../i18n";
import { SIMULATED } from "../slides/states";
import { ButtonLink, IconButton } from "../ui/Button";
import { DocumentTitle } from "../ui/Page";
import { useShortcut } from "../ui/shortcuts";
import { Badge } from "../ui/Status";
import styles from "./Annotation.module.css";
import type { Edit } from "./SlideLabels";
import { useUnsent } from "./UnsentBadge";
import type { Workspace } from "./workspace";

const VIEWS = {
  gallery: { title: t("Gallery"), icon: LayoutGrid, go: t("Gallery") },
  field: { title: t("Annotate"), icon: ScanSearch, go: t("Open in context") },
};

interface Props {
  workspace: Workspace;
  view: keyof typeof VIEWS;
  /** The address of the other view. */
  otherView: string;
  /** Gets the label that an undo or redo changed. */
  onTravel: (edit: Edit) => void;
}

export function WorkspaceHeader({ workspace, view, otherView, onTravel }: Props) {
  const { slide, labels, mayLabel } = workspace;
  const [, navigate] = useLocation();
  const { done, undone } = labels.history.useValue();
  const isSaved = useUnsent().length === 0;
  function travel(direction: "undo" | "redo") {
    const edit = labels.travel(direction);
    if (edit) onTravel(edit);
  }
  useShortcut("undo", () => travel("undo"));
  useShortcut("redo", () => travel("redo"));
  useShortcut("switchView", () => navigate(otherView));
  const other = VIEWS[view === "field" ? "gallery" : "field"];
  return (
    <header className={styles.header}>
      <DocumentTitle title={`${VIEWS[view].title} · ${slide.accession_number}`} />
      <h1>
        <Link href={`/slides/${slide.id}`}>{slide.accession_number}</Link> · {VIEWS[view].title}
      </h1>
      {slide.simulated && <Badge {...SIMULATED} />}
      {!mayLabel && <Badge tone="neutral" icon={Eye} title={t("Only an expert may label")} />}
      <div className={styles.actions}>
        {mayLabel && (
          <>
            <span style={{ visibility: isSaved ? "visible" : "hidden" }}>
              <Badge tone="neutral" icon={Cloud} title={t("All saved")} />
            </span>
            <IconButton
              icon={Undo2}
              label={t("Undo")}
              disabled={!done.length}
              onClick={() => travel("undo")}
            />
            <IconButton
              icon={Redo2}
              label={t("Redo")}
              disabled={!undone.length}
              onClick={() => travel("redo")}
            />
          </>
        )}
        <ButtonLink href={otherView} icon={other.icon}>
          {other.go}
        </ButtonLink>
      </div>
    </header>
  );
}
