import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Inbox } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import { answer, api } from "../api/client";
import { t } from "../i18n";
import { ResultBadge } from "../reports/ResultBadge";
import { AssayTitle } from "../slides/AssayTitle";
import list from "../slides/SlideList.module.css";
import { SIMULATED } from "../slides/states";
import { Thumbnail } from "../slides/Thumbnail";
import { count, formatTime } from "../ui/format";
import { Placeholder, Unloaded } from "../ui/Placeholder";
import { Badge } from "../ui/Status";
import { Pager } from "./Pager";
import { useExpertSites } from "./queries";

const PAGE_SIZE = 20;
const REFRESH_MS = 15_000;

/** The slides that await a signature, in the server's order: severe cases first. */
export function Queue() {
  const sites = useExpertSites();
  const [query, setQuery] = useState<{ site?: string; page: number }>({ page: 1 });
  const queue = useQuery({
    queryKey: ["slides", "list", "queue", query],
    queryFn: () =>
      answer(api.GET("/api/v1/queue/", { params: { query: { ...query, page_size: PAGE_SIZE } } })),
    placeholderData: keepPreviousData,
    refetchInterval: REFRESH_MS,
  });
  return (
    <section className="stack tight">
      <header className="row spread">
        <h2>
          {t("Awaiting review")} {queue.data && <small>{count(queue.data.count, "slide")}</small>}
        </h2>
        {sites.length > 1 && (
          <div className={list.filters}>
            <select
              aria-label={t("Site")}
              onChange={(event) => setQuery({ site: event.target.value || undefined, page: 1 })}
            >
              <option value="">{t("All your sites")}</option>
              {sites.map(({ id, name }) => (
                <option key={id} value={id}>
                  {name}
                </option>
              ))}
            </select>
          </div>
        )}
      </header>
      <div className={list.results}>
        {!queue.data ? (
          <Unloaded what={t("the queue")} query={queue} />
        ) : queue.data.count === 0 ? (
          <Placeholder icon={Inbox} title={t("No slide awaits review")} />
        ) : (
          <table className={list.table}>
            <thead>
              <tr>
                <th>{t("Accession number")}</th>
                <th>{t("Provisional result")}</th>
                <th>{t("Site")}</th>
                <th>{t("Waiting since")}</th>
              </tr>
            </thead>
            <tbody>
              {queue.data.results.map((slide) => (
                <tr key={slide.id}>
                  <th scope="row">
                    <div className={list.identity}>
                      <Thumbnail fieldId={slide.thumbnail_field} />
                      <div>
                        <Link href={`/slides/${slide.id}/report`}>{slide.accession_number}</Link>
                        <small>
                          <AssayTitle name={slide.assay} />
                        </small>
                      </div>
                      {slide.simulated && <Badge {...SIMULATED} />}
                    </div>
                  </th>
                  <td>
                    <ResultBadge slide={slide} />
                  </td>
                  <td className="muted">{slide.site_name}</td>
                  <td className="muted">{formatTime(slide.created_at)}</td>
                </tr>
              ))}
            </tbody>
          </table>
        )}
      </div>
      <Pager
        page={query.page}
        hasNext={Boolean(queue.data?.next)}
        onPage={(page) => setQuery({ ...query, page })}
      />
    </section>
  );
}
