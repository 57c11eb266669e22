// Slides that the server may not know of yet.
import { Plus } from "lucide-react";
import { Link } from "wouter";
import { t } from "../i18n";
import { ON_THIS_DEVICE } from "../slides/states";
import { ButtonLink } from "../ui/Button";
import { count } from "../ui/format";
import { Page } from "../ui/Page";
import { Badge } from "../ui/Status";
import { OurUpload } from "./UploadProgress";
import { type Upload, uploads } from "./uploads";

export function UnsentSlide({ upload }: { upload: Upload }) {
  return (
    <Page title={upload.accessionNumber} width="narrow" actions={<Badge {...ON_THIS_DEVICE} />}>
      <div className="card padded">
        <OurUpload upload={upload} />
      </div>
      <div>
        <ButtonLink href="/slides/new" icon={Plus}>
          {t("New slide")}
        </ButtonLink>
      </div>
    </Page>
  );
}

export function UnsentSlides() {
  const unsent = uploads.useValue().filter(({ declared }) => !declared);
  if (!unsent.length) return null;
  return (
    <ul className="card padded stack tight plain-list" aria-label={ON_THIS_DEVICE.title}>
      {unsent.map(({ session, accessionNumber }) => (
        <li key={session.id} className="row">
          <Link href={`/slides/${session.slide}`}>{accessionNumber}</Link>
          <Badge {...ON_THIS_DEVICE} />
          <small>{count(session.files.length, "file")}</small>
        </li>
      ))}
    </ul>
  );
}
