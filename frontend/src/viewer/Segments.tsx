import { type ReactNode, useId } from "react";
import styles from "./Segments.module.css";

interface Option {
  title: string;
  /** Goes before the title: an icon, or a key. */
  prefix?: ReactNode;
  /** Goes after it, such as a count. */
  note?: string;
  checked: boolean;
  onChoose: () => void;
}

/** One choice among a few. Unlike a select, it leaves the keyboard to the shortcuts. */
export function Segments({ label, options }: { label: string; options: Option[] }) {
  const name = useId();
  return (
    <div className={styles.options} role="radiogroup" aria-label={label}>
      {options.map(({ title, prefix, note, checked, onChoose }) => (
        <label key={title}>
          <input type="radio" name={name} checked={checked} onChange={onChoose} />
          {prefix && <span aria-hidden>{prefix}</span>}
          {title} {note && <strong>{note}</strong>}
        </label>
      ))}
    </div>
  );
}
