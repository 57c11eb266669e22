import { Circle, Scan } from "lucide-react";
import styles from "./FieldViewer.module.css";

const LAYERS = {
  findings: { title: "Findings", Marker: Scan },
  labels: { title: "Labels", Marker: Circle },
};

interface Props {
  layer: keyof typeof LAYERS;
  total: number;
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
      <span className="muted">{on ? total : `${total}, hidden`}</span>
      <input type="checkbox" checked={on} onChange={(event) => onChange(event.target.checked)} />
    </label>
  );
}
