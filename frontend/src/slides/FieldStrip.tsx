import { useRef } from "react";
import { t } from "../i18n";
import { useKeptInView } from "../ui/scrolling";
import { useShortcut } from "../ui/shortcuts";
import { Badge } from "../ui/Status";
import styles from "./FieldStrip.module.css";
import type { Field } from "./queries";
import { fieldStatus } from "./states";
import { Thumbnail } from "./Thumbnail";

interface Props {
  fields: Field[];
  current: Field;
  onChoose: (field: Field) => void;
}

export function FieldStrip({ fields, current, onChoose }: Props) {
  const strip = useRef<HTMLElement>(null);
  useKeptInView(strip, current.id);
  const step = (by: number) => onChoose(fields[fields.indexOf(current) + by] ?? current);
  useShortcut("nextField", () => step(1));
  useShortcut("previousField", () => step(-1));
  return (
    <nav ref={strip} className={styles.strip} aria-label={t("Fields")}>
      {fields.map((field) => (
        <button
          key={field.id}
          type="button"
          title={field.name}
          aria-current={field === current}
          onClick={() => onChoose(field)}
        >
          <Thumbnail fieldId={field.capture && field.id} />
          <span className={styles.name}>
            <bdi>{field.name}</bdi>
          </span>
          <Badge {...fieldStatus(field)} />
        </button>
      ))}
    </nav>
  );
}
