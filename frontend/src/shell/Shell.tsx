import { CircleUserRound, Keyboard, WifiOff } from "lucide-react";
import { type ReactNode, useEffect, useRef, useState } from "react";
import { Link, Redirect, useLocation } from "wouter";
import { useMe } from "../account/me";
import { UnsentBadge } from "../annotation/UnsentBadge";
import { queryClient } from "../api/client";
import { t } from "../i18n";
import { followJobs, liveJobs } from "../jobs/live";
import { assaysQuery } from "../slides/queries";
import { ButtonLink, IconButton } from "../ui/Button";
import { ErrorBoundary } from "../ui/ErrorBoundary";
import { useShortcut } from "../ui/shortcuts";
import { Badge } from "../ui/Status";
import { UploadBadge } from "../upload/UploadProgress";
import { resumeUploads } from "../upload/uploads";
import { Brand, Disclaimer } from "./Brand";
import styles from "./Shell.module.css";
import { ShortcutSheet } from "./ShortcutSheet";

const SECTIONS = [
  { path: "/slides", title: t("Slides") },
  { path: "/review", title: t("Review") },
  { path: "/reports", title: t("Reports") },
  { path: "/microscopes", title: t("Microscopes") },
  { path: "/models", title: t("Models") },
  { path: "/fleet", title: t("Fleet") },
];

export function Shell({ children }: { children: ReactNode }) {
  const me = useMe();
  const [path, navigate] = useLocation();
  const [helpOpen, setHelpOpen] = useState(false);
  const main = useRef<HTMLElement>(null);

  useEffect(() => followJobs(), [me.id]);
  useEffect(() => {
    void resumeUploads(me.id);
    // Fetched while there is a link, so that a slide can be entered when there is none.
    if (!me.blind_reading) void queryClient.query(assaysQuery).catch(() => undefined);
  }, [me.id, me.blind_reading]);
  useEffect(() => {
    // As after a page load, unless the new page has placed the focus itself.
    scrollTo(0, 0);
    if (!main.current?.contains(document.activeElement)) {
      main.current?.focus({ preventScroll: true });
    }
  }, [path]);
  useShortcut("help", () => setHelpOpen(true));
  useShortcut("slides", () => navigate("/slides"));
  useShortcut("models", () => navigate("/models"));
  useShortcut("newSlide", () => navigate("/slides/new"));

  return (
    <div className={styles.shell}>
      <header className={styles.bar}>
        <a href="#main" className={styles.skip}>
          {t("Skip to the page")}
        </a>
        <Brand />
        <nav aria-label={t("Sections")}>
          {SECTIONS.map((section) => (
            <Link
              key={section.path}
              href={section.path}
              aria-current={path.startsWith(section.path) ? "page" : undefined}
            >
              {section.title}
            </Link>
          ))}
        </nav>
        <ConnectionBadge />
        <UploadBadge />
        <UnsentBadge />
        <span className="wide-only">
          <IconButton
            icon={Keyboard}
            label={t("Keyboard shortcuts")}
            onClick={() => setHelpOpen(true)}
          />
        </span>
        <ButtonLink href="/account" variant="quiet" icon={CircleUserRound}>
          <span className="visually-hidden">{t("Account")}</span>
          <span className="wide-only">{me.full_name || me.username}</span>
        </ButtonLink>
      </header>
      <main id="main" ref={main} tabIndex={-1}>
        <ErrorBoundary key={path} what={t("this page")}>
          {me.blind_reading && !path.startsWith("/review") ? (
            <Redirect to={`/review/readings/${me.blind_reading}`} replace />
          ) : (
            children
          )}
        </ErrorBoundary>
      </main>
      <Disclaimer />
      {helpOpen && <ShortcutSheet onClose={() => setHelpOpen(false)} />}
    </div>
  );
}

function ConnectionBadge() {
  const { dropped } = liveJobs.useValue();
  return (
    <span role="status">
      {dropped && <Badge tone="caution" icon={WifiOff} title={t("Reconnecting")} />}
    </span>
  );
}
