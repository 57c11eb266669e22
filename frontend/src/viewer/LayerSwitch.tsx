import { Circle, Flame, Scan } from "lucide-react";
import { t } from "../i18n";
import { formatNumber } from "../ui/format";
import styles from "./FieldViewer.module.css";

const LAYERS = {
  findings: { title: t("Findings"), Marker: Scan },
  labels: { title: t("Labels"), Marker: Circle },
  probability: { title: t("Probability map"), Marker: Flame },
};

interface Props {
  layer: keyof typeof LAYERS;
  total?: number;
  on: boolean;
  onChange: (on: boolean) => void;
}

/** Shows or hides a layer, and is the legend for its marker. */
export function LayerSwitch({ layer, total, on, onChange }: Props) {
  const { title, Marker } = LAYERS[layer];
  return (
    <label className={styles.layer}>
      <span data-marker={layer}>
        <Marker />
      </span>
      <strong>{title}</strong>
      {total !== undefined && (
        <span className="muted">
          {on ? formatNumber(total) : t("{{total}}, hidden", { total: formatNumber(total) })}
        </span>
      )}
      <input type="checkbox" checked={on} onChange={(event) => onChange(event.target.checked)} />
    </label>
  );
}
