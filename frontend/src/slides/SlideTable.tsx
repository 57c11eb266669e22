import { Link } from "wouter";
import { t } from "../i18n";
import { ResultBadge } from "../reports/ResultBadge";
import { formatTime } from "../ui/format";
import { Badge } from "../ui/Status";
import { uploads } from "../upload/uploads";
import { AssayTitle } from "./AssayTitle";
import type { Slide } from "./queries";
import styles from "./SlideList.module.css";
import { fieldTally, SIMULATED, slideStage } from "./states";
import { Thumbnail } from "./Thumbnail";

export function SlideTable({ slides, showSite }: { slides: Slide[]; showSite: boolean }) {
  const unsent = new Set(uploads.useValue().map(({ session }) => session.slide));
  return (
    <table className={styles.table}>
      <thead>
        <tr>
          <th>{t("Accession number")}</th>
          <th>{t("State")}</th>
          <th>{t("Result")}</th>
          <th>{t("Fields")}</th>
          {showSite && <th className={styles.minor}>{t("Site")}</th>}
          <th className={styles.minor}>{t("Received")}</th>
        </tr>
      </thead>
      <tbody>
        {slides.map((slide) => (
          <tr key={slide.id}>
            <th scope="row">
              <div className={styles.identity}>
                <Thumbnail fieldId={slide.thumbnail_field} />
                <div>
                  <Link href={`/slides/${slide.id}`}>{slide.accession_number}</Link>
                  <small>
                    <AssayTitle name={slide.assay} />
                  </small>
                </div>
                {slide.simulated && <Badge {...SIMULATED} />}
              </div>
            </th>
            <td>
              <Badge {...slideStage(slide, unsent.has(slide.id))} />
            </td>
            <td>
              <ResultBadge slide={slide} />
              <small>{slide.result?.summary ?? t("No result")}</small>
            </td>
            <td className="muted">{fieldTally(slide)}</td>
            {showSite && <td className={styles.minor}>{slide.site_name}</td>}
            <td className={styles.minor}>{formatTime(slide.created_at)}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}
