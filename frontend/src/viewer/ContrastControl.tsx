import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { answer, api } from "../api/client";
import { t } from "../i18n";
import type { Field } from "../slides/queries";
import { Unloaded } from "../ui/Placeholder";
import styles from "./ContrastControl.module.css";
import type { Picture } from "./picture";
import { formatValue } from "./RawValue";

interface Props {
  field: Field;
  picture: Picture;
}

export function ContrastControl({ field, picture }: Props) {
  const [open, setOpen] = useState(false);
  const adjusted = Object.keys(picture.contrast).length > 0;
  return (
    <details className={styles.contrast} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        <strong>{t("Contrast")}</strong>{" "}
        <span className="muted">{adjusted ? t("adjusted") : t("automatic")}</span>
      </summary>
      {open && <Levels field={field} picture={picture} />}
    </details>
  );
}

function Levels({ field, picture: { light, contrast, setContrast } }: Props) {
  const params = { path: { id: field.id }, query: light };
  const range = useQuery({
    queryKey: ["contrast", params],
    queryFn: () => answer(api.GET("/api/v1/fields/{id}/contrast/", { params })),
    staleTime: Infinity,
  });
  if (!range.data) return <Unloaded what={t("the histogram")} query={range} />;

  const { least, most, histogram } = range.data;
  const { low = range.data.low, high = range.data.high, gamma = 1 } = contrast;
  const place = (value: number) => ((value - least) / (most - least)) * histogram.length;
  const tallest = Math.log1p(Math.max(...histogram));
  const bars = histogram.map((count, bin) => `M${bin} 1h1v${-Math.log1p(count) / tallest}h-1z`);
  const levels = [
    { name: "low", title: t("Black"), value: low, min: least, max: most },
    { name: "high", title: t("White"), value: high, min: least, max: most },
    { name: "gamma", title: t("Gamma"), value: gamma, min: 0.2, max: 4 },
  ];
  function change(name: string, value: number) {
    const allowed = name === "gamma" ? value >= 0.1 && value <= 10 : Number.isFinite(value);
    if (allowed) setContrast({ ...contrast, [name]: value });
  }
  return (
    <div className="stack tight">
      <svg viewBox={`0 0 ${histogram.length} 1`} preserveAspectRatio="none" aria-hidden>
        <rect
          x={place(Math.min(low, high))}
          width={Math.abs(place(high) - place(low))}
          height={1}
        />
        <path d={bars.join("")} />
      </svg>
      {levels.map(({ name, title, value, min, max }) => (
        <div key={name} className={styles.level}>
          <small>{title}</small>
          <input
            type="range"
            aria-label={title}
            {...{ min, max, value }}
            step="any"
            onChange={(event) => change(name, Number(formatValue(event.target.valueAsNumber)))}
          />
          <NumberInput label={title} value={value} onChange={(next) => change(name, next)} />
        </div>
      ))}
      <small className="row spread">
        {field.capture?.dtype}, {formatValue(least)} … {formatValue(most)}
        <button type="button" className="link" onClick={() => setContrast({})}>
          {t("Automatic")}
        </button>
      </small>
    </div>
  );
}

/** Keeps half-typed text, such as a lone minus sign. */
function NumberInput(props: { label: string; value: number; onChange: (value: number) => void }) {
  const [typed, setTyped] = useState<string>();
  return (
    <input
      type="number"
      step="any"
      aria-label={props.label}
      value={typed ?? formatValue(props.value)}
      onChange={({ target }) => {
        setTyped(target.value);
        props.onChange(target.valueAsNumber);
      }}
      onBlur={() => setTyped(undefined)}
    />
  );
}
