import { CircleUserRound, Keyboard, WifiOff } from "lucide-react";
import { type ReactNode, useEffect, useRef, useState } from "react";
import { Link, useLocation } from "wouter";
import { useMe } from "../account/me";
import { t } from "../i18n";
import { followJobs, liveJobs } from "../jobs/live";
import { ButtonLink, IconButton } from "../ui/Button";
import { ErrorBoundary } from "../ui/ErrorBoundary";
import { useShortcut } from "../ui/shortcuts";
import { Badge } from "../ui/Status";
import { UploadBadge } from "../upload/UploadProgress";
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
          {children}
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
