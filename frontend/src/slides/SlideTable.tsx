import { Link } from "wouter";
import { formatTime } from "../ui/format";
import { Badge } from "../ui/Status";
import { AssayTitle } from "./AssayTitle";
import type { Slide } from "./queries";
import styles from "./SlideList.module.css";
import { fieldTally, SIMULATED, SLIDE_STATES, slideFindings } from "./states";
import { Thumbnail } from "./Thumbnail";

export function SlideTable({ slides, showSite }: { slides: Slide[]; showSite: boolean }) {
  return (
    <table className={styles.table}>
      <thead>
        <tr>
          <th>Accession number</th>
          <th>State</th>
          <th>Findings</th>
          <th>Fields</th>
          {showSite && <th className={styles.minor}>Site</th>}
          <th className={styles.minor}>Added</th>
        </tr>
      </thead>
      <tbody>
        {slides.map((slide) => {
          const findings = slideFindings(slide);
          return (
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
                <Badge {...SLIDE_STATES[slide.state]} />
              </td>
              <td>{findings ? <Badge {...findings} /> : <small>No result</small>}</td>
              <td className="muted">{fieldTally(slide)}</td>
              {showSite && <td className={styles.minor}>{slide.site_name}</td>}
              <td className={styles.minor}>{formatTime(slide.created_at)}</td>
            </tr>
          );
        })}
      </tbody>
    </table>
  );
}
