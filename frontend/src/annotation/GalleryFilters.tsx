import type { ReactNode } from "react";
import { t } from "../i18n";
import type { Field } from "../slides/queries";
import { formatNumber, heading } from "../ui/format";
import { Segments } from "../viewer/Segments";
import type { GalleryFilter } from "./addresses";
import styles from "./Gallery.module.css";
import type { Standing } from "./gallery";

const STANDINGS: Record<Standing, string> = {
  unreviewed: t("To do"),
  accepted: t("Accepted"),
  rejected: t("Rejected"),
  unsure: t("Unsure"),
  added: t("Added"),
};

interface Props {
  filter: GalleryFilter;
  counts: Partial<Record<Standing, number>>;
  classes: string[];
  fields: Field[];
  onChange: (change: GalleryFilter) => void;
  children: ReactNode;
}

export function GalleryFilters({ filter, counts, classes, fields, onChange, children }: Props) {
  const total = Object.values(counts).reduce((sum, each) => sum + each, 0);
  const standings = [undefined, ...(Object.keys(STANDINGS) as Standing[])].map((verdict) => ({
    title: verdict ? STANDINGS[verdict] : t("All"),
    note: formatNumber(verdict ? (counts[verdict] ?? 0) : total),
    checked: filter.verdict === verdict,
    onChoose: () => onChange({ verdict }),
  }));
  const byDoubt = filter.order === "doubt";
  const orders = [
    { title: t("By score"), checked: !byDoubt, onChoose: () => onChange({ order: undefined }) },
    // The model doubts as much just below its threshold as just above.
    {
      title: t("By doubt"),
      checked: byDoubt,
      onChoose: () => onChange({ order: "doubt", min_score: 0 }),
    },
  ];
  const named = new Set([...classes, ...(filter.class ? [filter.class] : [])]);
  return (
    <div className={styles.filters}>
      <Segments label={t("Verdict shown")} options={standings} />
      <Segments label={t("Order")} options={orders} />
      <select
        aria-label={t("Class shown")}
        value={filter.class ?? ""}
        onChange={({ target }) => onChange({ class: target.value })}
      >
        <option value="">{t("Signs of disease")}</option>
        {[...named].map((names) => (
          <option key={names} value={names}>
            {names.split(",").map(heading).join(", ")}
          </option>
        ))}
      </select>
      <select
        aria-label={t("Field shown")}
        value={filter.field ?? ""}
        onChange={({ target }) => onChange({ field: target.value })}
      >
        <option value="">{t("All fields")}</option>
        {fields.map(({ id, name }) => (
          <option key={id} value={id}>
            {name}
          </option>
        ))}
      </select>
      <label className="row">
        <input
          type="checkbox"
          checked={filter.min_score !== undefined}
          onChange={({ target }) => onChange({ min_score: target.checked ? 0 : undefined })}
        />
        {filter.min_score
          ? t("From score {{score}}", { score: filter.min_score })
          : t("Below the threshold too")}
      </label>
      {children}
    </div>
  );
}
