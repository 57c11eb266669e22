import { Checkbox } from "../ui/Form";
import styles from "./Models.module.css";
import { toggled } from "./toggled";

interface Props {
  title: string;
  choices: { id: string; name: string; hint?: string; isRefused?: boolean }[];
  chosen: string[];
  onChange: (ids: string[]) => void;
}

export function PickList({ title, choices, chosen, onChange }: Props) {
  const allowed = choices.filter(({ isRefused }) => !isRefused).map(({ id }) => id);
  const all = allowed.every((id) => chosen.includes(id));
  return (
    <div className="stack tight" role="group" aria-label={title}>
      <div className="row spread">
        <strong>{title}</strong>
        {allowed.length > 1 && (
          <button type="button" className="link" onClick={() => onChange(all ? [] : allowed)}>
            {all ? "Choose none" : "Choose all"}
          </button>
        )}
      </div>
      <ul className={styles.picks}>
        {choices.map(({ id, name, hint, isRefused }) => (
          <li key={id}>
            <Checkbox
              label={isRefused ? `${name} cannot run it` : name}
              hint={hint}
              disabled={isRefused}
              checked={chosen.includes(id)}
              onChange={() => onChange(toggled(chosen, id))}
            />
          </li>
        ))}
      </ul>
    </div>
  );
}
