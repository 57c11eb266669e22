import { CloudOff, CloudUpload, TriangleAlert } from "lucide-react";
import { useEffect, useState } from "react";
import { Link } from "wouter";
import { useMe } from "../account/me";
import { t } from "../i18n";
import { Button } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { heading } from "../ui/format";
import { Badge, Notice } from "../ui/Status";
import { describeLabel } from "../viewer/labels";
import { annotateAddress } from "./addresses";
import styles from "./Annotation.module.css";
import { discard, type Entry, outbox, retry, sendAs } from "./outbox";

const MOST_LISTED = 50;

/** The signed-in user's changes that the server does not have. */
export function useUnsent(): Entry[] {
  const { id } = useMe();
  return outbox.useValue().entries.filter(({ user }) => user === id);
}

/** Sends the outbox from any page, and says how much of it is left. */
export function UnsentBadge() {
  const { id } = useMe();
  useEffect(() => sendAs(id), [id]);
  const [open, setOpen] = useState(false);
  const { stalled, onDevice } = outbox.useValue();
  const unsent = useUnsent();
  const refused = unsent.filter(({ refusal }) => refusal);
  const title = t("{{n}} unsent", { n: unsent.length });
  return (
    <>
      {unsent.length > 0 && (
        <Button variant="quiet" onClick={() => setOpen(true)}>
          {refused.length || !onDevice ? (
            <Badge tone="danger" icon={TriangleAlert} title={title} />
          ) : (
            <Badge
              tone={stalled ? "caution" : "working"}
              icon={stalled ? CloudOff : CloudUpload}
              title={title}
            />
          )}
        </Button>
      )}
      {open && (
        <Dialog title={title} onClose={() => setOpen(false)}>
          {onDevice ? (
            <p>
              {t(
                "Changes are kept in this browser until the server has them, through a reload, a lost link or an expired login.",
              )}
            </p>
          ) : (
            <Notice tone="danger" icon={TriangleAlert} title={t("Keep this tab open")}>
              {t("This browser would not store the changes, so they are only in this tab.")}
            </Notice>
          )}
          <ul className={styles.versions}>
            {refused.slice(0, MOST_LISTED).map(({ key, slide, label, mark, refusal }) => (
              <li key={key}>
                <div>
                  <Link href={annotateAddress(slide, { field: (label ?? mark)?.field })}>
                    {label ? describeLabel(label) : heading(mark?.kind ?? "")}
                  </Link>
                  <small>{t("Refused: {{reason}}", { reason: refusal ?? "" })}</small>
                </div>
              </li>
            ))}
          </ul>
          <div className="row">
            <Button variant="primary" disabled={!unsent.length} onClick={() => retry(refused)}>
              {t("Send now")}
            </Button>
            {refused.length > 0 && (
              <Button onClick={() => discard(refused)}>
                {t("Discard the {{n}} refused", { n: refused.length })}
              </Button>
            )}
          </div>
        </Dialog>
      )}
    </>
  );
}
