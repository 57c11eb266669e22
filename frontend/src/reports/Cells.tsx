import { useInfiniteQuery } from "@tanstack/react-query";
import { Link } from "wouter";
import { annotateAddress, cropAddress, findingCropAddress } from "../annotation/addresses";
import { answer, api, type Schemas } from "../api/client";
import { t } from "../i18n";
import { Button } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { count, words } from "../ui/format";
import { Unloaded } from "../ui/Placeholder";
import { type Report, versionOf } from "./queries";
import styles from "./Reports.module.css";

const PAGE_SIZE = 40;

export interface CellChoice {
  title: string;
  classes: string[];
}

interface Props extends CellChoice {
  slideId: string;
  report: Report;
  onClose: () => void;
}

/** The cells behind one number. Those of a signed report are as they were when it was signed. */
export function Cells({ slideId, report, title, classes, onClose }: Props) {
  const version = versionOf(report);
  const cells = useInfiniteQuery({
    queryKey: ["cells", report.sha256, version, classes],
    queryFn: ({ pageParam: page }) =>
      answer(
        api.GET("/api/v1/slides/{id}/report/cells/", {
          params: {
            path: { id: slideId },
            query: { version, classes, page, page_size: PAGE_SIZE },
          },
        }),
      ),
    initialPageParam: 1,
    getNextPageParam: (last, pages) => (last.next ? pages.length + 1 : undefined),
  });
  const pages = cells.data?.pages;
  return (
    <Dialog title={title} onClose={onClose}>
      {!pages && <Unloaded what={t("the cells")} query={cells} />}
      {pages?.[0] && <p className="muted">{count(pages[0].count, "cell")}</p>}
      <ul className={styles.cells}>
        {pages
          ?.flatMap(({ results }) => results)
          .map((cell, index) => (
            <li key={index} data-reviewed={cell.is_reviewed}>
              <Link
                href={annotateAddress(slideId, {
                  field: cell.field,
                  x: cell.x ?? undefined,
                  y: cell.y ?? undefined,
                })}
              >
                <img src={pictureOf(cell)} alt="" loading="lazy" />
                {words(cell.class_name)}
                <small>{cell.is_reviewed ? t("reviewed") : t("unreviewed")}</small>
              </Link>
            </li>
          ))}
      </ul>
      {cells.hasNextPage && (
        <Button disabled={cells.isFetching} onClick={() => void cells.fetchNextPage()}>
          {t("Show more")}
        </Button>
      )}
    </Dialog>
  );
}

function pictureOf({ field, finding, x, y, width, height }: Schemas["Cell"]): string {
  if (finding) return findingCropAddress(finding);
  if (x === null || y === null) return `/api/v1/fields/${field}/thumbnail/`;
  const size = width && height ? Math.min(Math.max(2 * width, 2 * height, 64), 1024) : undefined;
  return cropAddress(field, { x, y, size });
}
