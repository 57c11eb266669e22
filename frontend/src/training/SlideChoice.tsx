import type { Slide } from "../slides/queries";
import { SIMULATED } from "../slides/states";
import { Checkbox } from "../ui/Form";
import { count } from "../ui/format";
import { Badge } from "../ui/Status";
import { toggled } from "./toggled";
import styles from "./Training.module.css";

interface Props {
  slides: Slide[];
  chosen: string[];
  onChange: (ids: string[]) => void;
}

export function SlideChoice({ slides, chosen, onChange }: Props) {
  const all = chosen.length === slides.length;
  return (
    <div className="stack tight">
      <div className="row spread">
        <strong>Labelled slides</strong>
        <button
          type="button"
          className="link"
          onClick={() => onChange(all ? [] : slides.map(({ id }) => id))}
        >
          {all ? "Choose none" : "Choose all"}
        </button>
      </div>
      <ul className={styles.slides} aria-label="Labelled slides">
        {slides.map((slide) => (
          <li key={slide.id} className="row spread">
            <Checkbox
              label={slide.accession_number}
              hint={`${count(slide.field_count, "field")} · ${slide.site_name}`}
              checked={chosen.includes(slide.id)}
              onChange={() => onChange(toggled(chosen, slide.id))}
            />
            {slide.simulated && <Badge {...SIMULATED} />}
          </li>
        ))}
      </ul>
    </div>
  );
}
