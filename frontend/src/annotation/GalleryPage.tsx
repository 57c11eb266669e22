import { useQuery } from "@tanstack/react-query";
import { ChevronLeft, ChevronRight, RotateCw, SearchX } from "lucide-react";
import { useEffect, useMemo, useState } from "react";
import { useLocation, useSearchParams } from "wouter";
import { t } from "../i18n";
import type { Field } from "../slides/queries";
import { fieldTally } from "../slides/states";
import { Button, IconButton } from "../ui/Button";
import { Placeholder, Unloaded } from "../ui/Placeholder";
import { useShortcut } from "../ui/shortcuts";
import { lightsQuery } from "../viewer/lighting";
import { annotateAddress, galleryAddress, type GalleryFilter } from "./addresses";
import layout from "./Annotation.module.css";
import { CellCard } from "./CellCard";
import { CellGrid } from "./CellGrid";
import { CELL_LIGHTS } from "./CellViews";
import { picturesOf, thumbnailOf } from "./crops";
import styles from "./Gallery.module.css";
import { type GalleryCell, useGallery } from "./gallery";
import { GalleryFilters } from "./GalleryFilters";
import type { SlideProps } from "./routes";
import { Verdicts } from "./Verdicts";
import { useWorkspace, type Workspace } from "./workspace";
import { WorkspaceHeader } from "./WorkspaceHeader";

const CELLS_PER_PAGE = 60;
const FETCHED_AHEAD = 6;
/** In place of the id of a cell that has yet to be listed. */
const LAST = "last";

/** A slide's findings side by side, to accept or reject by key or in bulk. */
export function GalleryPage({ slide, fields }: SlideProps) {
  const workspace = useWorkspace(slide);
  const [address] = useSearchParams();
  // Another filter starts afresh, with nothing ticked.
  return <Gallery key={address.toString()} {...{ workspace, fields, address }} />;
}

interface Props {
  workspace: Workspace;
  fields: SlideProps["fields"];
  address: URLSearchParams;
}

function Gallery({ workspace, fields, address }: Props) {
  const { slide, labels, classes, healthyClasses, mayLabel } = workspace;
  const [, navigate] = useLocation();
  const { min_score: minScore, ...named } = Object.fromEntries(address);
  const filter: GalleryFilter = { ...named, min_score: minScore ? Number(minScore) : undefined };
  // The server answers with several pages at a time. These are where its answers began.
  const [offsets, setOffsets] = useState<number[]>([]);
  const offset = offsets.at(-1) ?? 0;
  const { order, field, min_score, class: shownClasses, verdict: standing } = filter;
  const query = { order, field, min_score, classes: shownClasses, standing, offset };
  const { listing, cells, counts, isOutdated } = useGallery(workspace, query);
  const fieldsById = useMemo(() => new Map(fields.map((each) => [each.id, each])), [fields]);

  const here = galleryAddress(slide.id, filter);
  const [currentId, setCurrentId] = useState(labels.lastInGallery.get().cell);
  const index = Math.max(
    0,
    currentId === LAST ? cells.length - 1 : cells.findIndex(({ id }) => id === currentId),
  );
  const current = cells[index];
  useEffect(() => {
    if (current) labels.lastInGallery.set({ address: here, cell: current.id });
  }, [labels, here, current]);
  const first = index - (index % CELLS_PER_PAGE);
  const page = cells.slice(first, first + CELLS_PER_PAGE);
  const [tickedIds, setTickedIds] = useState<ReadonlySet<string>>(new Set());
  // A verdict in bulk never reaches a page that is not shown.
  const ticked = page.filter(({ id }) => tickedIds.has(id));
  useFetchedAhead(cells.slice(index + 1, index + 1 + FETCHED_AHEAD), fieldsById, fields[0]);

  const total = listing.data?.total ?? 0;
  function step(by: number) {
    if (!current) return;
    // Under a verdict's filter, the server may not have heard yet which cells have left it.
    if (index + by >= cells.length && offset + cells.length < total && !standing) {
      setOffsets([...offsets, offset + cells.length]);
      setCurrentId(undefined);
    } else if (index + by < 0 && offset) {
      setOffsets(offsets.slice(0, -1));
      setCurrentId(LAST);
    } else setCurrentId(cells[Math.max(0, Math.min(index + by, cells.length - 1))]?.id);
  }
  function tick(changed: GalleryCell[], on: boolean) {
    const kept = ticked.filter((cell) => !changed.includes(cell));
    setTickedIds(new Set([...kept, ...(on ? changed : [])].map(({ id }) => id)));
  }
  function onJudged() {
    const next = ticked.length
      ? page.findIndex((it) => it.standing === "unreviewed" && !tickedIds.has(it.id))
      : -1;
    const past = ticked.length ? first + page.indexOf(ticked.at(-1) as GalleryCell) + 1 : index + 1;
    step((next >= 0 ? first + next : past) - index);
    tick(page, false);
  }
  const toDo = page.filter((cell) => cell.standing === "unreviewed");
  const tickAll = () => tick(toDo.length ? toDo : page, true);
  useShortcut("nextFinding", () => step(1));
  useShortcut("previousFinding", () => step(-1));
  useShortcut("tickAll", tickAll);
  useShortcut("deselect", () => tick(page, false));

  const inContext = annotateAddress(slide.id, {
    field: current?.field,
    [current?.finding ? "finding" : "label"]: current?.id,
  });
  const turnBack = () => step(first - CELLS_PER_PAGE - index);
  function turnOn() {
    // Cells that have left the filter no longer take up the server's rows.
    const stayed = cells.filter((cell) => !standing || cell.standing === standing).length;
    if (first + CELLS_PER_PAGE < cells.length) step(first + CELLS_PER_PAGE - index);
    else if (stayed) {
      setOffsets([...offsets, offset + stayed]);
      setCurrentId(undefined);
    } else void listing.refetch();
  }
  const currentField = current && fieldsById.get(current.field);
  return (
    <div className={layout.page} data-fills-window>
      <WorkspaceHeader
        workspace={workspace}
        view="gallery"
        otherView={inContext}
        onTravel={({ id, after }) =>
          setCurrentId(
            cells.find((it) => [id, after.finding].includes(it.id) || it.label?.id === id)?.id ??
              currentId,
          )
        }
      />
      <div className={styles.gallery}>
        <GalleryFilters
          {...{ filter, counts, classes, fields }}
          onChange={(change) =>
            navigate(galleryAddress(slide.id, { ...filter, ...change }), { replace: true })
          }
        >
          {isOutdated && (
            <Button variant="primary" icon={RotateCw} onClick={() => void listing.refetch()}>
              {t("Show newly analysed fields")}
            </Button>
          )}
        </GalleryFilters>
        {!listing.data && <Unloaded what={t("the findings")} query={listing} />}
        {listing.data && !current && (
          <Placeholder icon={SearchX} title={t("No cells match")}>
            {fieldTally(slide)}. {t("An empty gallery does not make a slide negative.")}
          </Placeholder>
        )}
        {current && currentField && (
          <>
            <CellGrid
              cells={page}
              current={current}
              ticked={tickedIds}
              addressOf={(cell) => thumbnailOf(cell, fieldsById.get(cell.field))}
              onStep={step}
              onTick={tick}
              onOpen={() => navigate(inContext)}
            />
            <footer className={styles.pager}>
              {mayLabel && (
                <Button variant="quiet" onClick={ticked.length ? () => tick(page, false) : tickAll}>
                  {ticked.length ? t("Untick all") : t("Tick the rest")}
                </Button>
              )}
              <small>{t("{{n}} of {{total}}", { n: offset + index + 1, total })}</small>
              <IconButton
                icon={ChevronLeft}
                label={t("Previous page")}
                disabled={!first && !offset}
                onClick={turnBack}
              />
              <IconButton
                icon={ChevronRight}
                label={t("Next page")}
                disabled={offset + first + CELLS_PER_PAGE >= total}
                onClick={turnOn}
              />
            </footer>
            <aside className={styles.panel} aria-label={t("Verdicts")}>
              <CellCard workspace={workspace} field={currentField} cell={current} showsViews>
                {ticked.length > 0 && (
                  <strong className={styles.bulk}>
                    {t("For the {{n}} ticked:", { n: ticked.length })}
                  </strong>
                )}
                {mayLabel && (
                  <Verdicts
                    workspace={workspace}
                    cells={(ticked.length ? ticked : [current]).filter(
                      (it) => it.finding ?? it.label,
                    )}
                    fallbackClass={classes.find((name) => !healthyClasses.includes(name)) ?? ""}
                    onJudged={onJudged}
                  />
                )}
              </CellCard>
            </aside>
          </>
        )}
      </div>
    </div>
  );
}

/** Has the browser fetch the next cells' pictures, so that a key shows them at once. */
function useFetchedAhead(cells: GalleryCell[], fields: Map<string, Field>, fallback: Field): void {
  const next = fields.get(cells[0]?.field ?? "") ?? fallback;
  const presets = useQuery(lightsQuery(next)).data?.presets;
  const lights = CELL_LIGHTS.filter((light) => presets?.[light]);
  const addresses = cells.flatMap((cell) => picturesOf(cell, fields.get(cell.field), lights));
  const listed = addresses.join(" ");
  useEffect(() => {
    for (const src of listed.split(" ").filter(Boolean)) Object.assign(new Image(), { src });
  }, [listed]);
}
