import { CopyX } from "lucide-react";
import { Link } from "wouter";
import { t } from "../i18n";
import { formatTime } from "../ui/format";
import { Notice } from "../ui/Status";
import type { Reports } from "./queries";

/** A phone's gallery makes it easy to choose the last patient's photos again. */
export function SameImages({ slides }: { slides: Reports["same_images"] }) {
  if (!slides.length) return null;
  return (
    <Notice tone="danger" icon={CopyX} title={t("Another slide has the very same image")}>
      {t("One may be of another patient. Withdraw the wrong slide, and enter it again.")}
      <div className="row">
        {slides.map(({ id, accession_number, created_at }) => (
          <Link key={id} href={`/slides/${id}`}>
            {accession_number}, {formatTime(created_at)}
          </Link>
        ))}
      </div>
    </Notice>
  );
}
