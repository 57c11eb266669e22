import { useQuery } from "@tanstack/react-query";
import { ChevronLeft, ChevronRight, Microscope, Plus, SearchX } from "lucide-react";
import { useRef } from "react";
import { useSearchParams } from "wouter";
import { useMe } from "../account/me";
import { t } from "../i18n";
import { Amendments } from "../reports/Amendments";
import { Button, ButtonLink, IconButton } from "../ui/Button";
import { ErrorNotice } from "../ui/Form";
import { count } from "../ui/format";
import { Page } from "../ui/Page";
import { Placeholder, Unloaded } from "../ui/Placeholder";
import { useShortcut } from "../ui/shortcuts";
import { useSettled } from "../ui/useSettled";
import { UnsentSlides } from "../upload/Unsent";
import { type Slide, slideListQuery } from "./queries";
import styles from "./SlideList.module.css";
import { SlideTable } from "./SlideTable";
import { REVIEWED, SLIDE_STATES } from "./states";

const PAGE_SIZE = 25;

function stateFilter(choice: string | undefined) {
  if (choice === "reviewed") return { signed: true };
  if (choice === "clash") return { clash: true };
  return choice ? { state: choice as Slide["state"], signed: false } : {};
}

export function SlideList() {
  const { sites } = useMe();
  const searchBox = useRef<HTMLInputElement>(null);
  useShortcut("search", () => searchBox.current?.select());

  // The filters live in the address, so that Back and a shared link keep them.
  const [address, setAddress] = useSearchParams();
  const { search = "", state, site, page: pageText } = Object.fromEntries(address);
  const page = Number(pageText) || 1;
  function change(name: string, value: string) {
    const next = new URLSearchParams(address);
    next.delete("page");
    if (value) next.set(name, value);
    else next.delete(name);
    setAddress(next, { replace: true });
  }

  const slides = useQuery(
    slideListQuery({
      search: useSettled(search).trim(),
      ...stateFilter(state),
      site,
      page,
      page_size: PAGE_SIZE,
    }),
  );
  const newSlide = (
    <ButtonLink href="/slides/new" variant="primary" icon={Plus}>
      {t("New slide")}
    </ButtonLink>
  );
  const nothing = address.size ? (
    <Placeholder
      icon={SearchX}
      title={t("No slide matches")}
      action={<Button onClick={() => setAddress({})}>{t("Show all slides")}</Button>}
    />
  ) : (
    <Placeholder icon={Microscope} title={t("No slides yet")} action={newSlide}>
      {t("Upload photographs of a blood film, and Hemolux marks what its model finds in them.")}
    </Placeholder>
  );

  return (
    <Page title={t("Slides")} actions={newSlide}>
      <search className={styles.filters}>
        <input
          ref={searchBox}
          type="search"
          aria-label={t("Search by accession number")}
          placeholder={t("Search by accession number")}
          value={search}
          onChange={(event) => change("search", event.target.value)}
        />
        <select
          aria-label={t("State")}
          value={state ?? ""}
          onChange={(event) => change("state", event.target.value)}
        >
          <option value="">{t("Any state")}</option>
          {Object.entries(SLIDE_STATES).map(([value, { title }]) => (
            <option key={value} value={value}>
              {title}
            </option>
          ))}
          <option value="reviewed">{REVIEWED.title}</option>
          <option value="clash">{t("Number clash")}</option>
        </select>
        {sites.length > 1 && (
          <select
            aria-label={t("Site")}
            value={site ?? ""}
            onChange={(event) => change("site", event.target.value)}
          >
            <option value="">{t("All my sites")}</option>
            {sites.map(({ id, name }) => (
              <option key={id} value={id}>
                {name}
              </option>
            ))}
          </select>
        )}
      </search>
      <UnsentSlides />
      <Amendments />
      {slides.data && <ErrorNotice error={slides.error} />}
      <div className={styles.results} aria-busy={slides.isPlaceholderData}>
        {!slides.data && <Unloaded what={t("the slides")} query={slides} />}
        {slides.data &&
          (slides.data.count ? (
            <SlideTable slides={slides.data.results} showSite={sites.length > 1} />
          ) : (
            nothing
          ))}
      </div>
      {!!slides.data?.count && (
        <nav className="row spread" aria-label={t("Pages")}>
          <span className="muted" role="status">
            {count(slides.data.count, "slide")}
          </span>
          {slides.data.count > PAGE_SIZE && (
            <span className="row">
              <IconButton
                icon={ChevronLeft}
                label={t("Previous page")}
                disabled={!slides.data.previous}
                onClick={() => change("page", String(page - 1))}
              />
              {t("Page {{page}} of {{pages}}", {
                page,
                pages: Math.ceil(slides.data.count / PAGE_SIZE),
              })}
              <IconButton
                icon={ChevronRight}
                label={t("Next page")}
                disabled={!slides.data.next || slides.isPlaceholderData}
                onClick={() => change("page", String(page + 1))}
              />
            </span>
          )}
        </nav>
      )}
    </Page>
  );
}
