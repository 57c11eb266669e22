import { TriangleAlert } from "lucide-react";
import { t } from "../i18n";
import { count } from "../ui/format";
import { Notice } from "../ui/Status";
import type { Report } from "./queries";
import styles from "./Reports.module.css";

/** Fields that do not count, each with what to do about it. */
export function LeftOut({ fields }: { fields: Report["content"]["left_out"] }) {
  if (!fields.length) return null;
  const title = t("Not counted: {{fields}}", { fields: count(fields.length, "field") });
  return (
    <Notice tone="caution" icon={TriangleAlert} title={title} foldable>
      <ul className={styles.leftOut} aria-label={t("Fields that do not count")} tabIndex={0}>
        {fields.map(({ id, name, why }) => (
          <li key={id}>
            <strong>{name}</strong> {why.join(" ")}
          </li>
        ))}
      </ul>
    </Notice>
  );
}
