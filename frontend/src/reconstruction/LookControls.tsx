import { useId } from "react";
import { t } from "../i18n";
import { formatNumber, heading } from "../ui/format";
import type { Look } from "./look";
import styles from "./Reconstruction.module.css";

const STEPS_EACH_WAY = 50;

export function ShownChoice({ look }: { look: Look }) {
  const name = useId();
  return (
    <div className={styles.choice} role="radiogroup" aria-label={t("What to show")}>
      {look.choices.map((shown) => (
        <label key={shown}>
          <input
            type="radio"
            name={name}
            checked={shown === look.shown}
            onChange={() => look.setShown(shown)}
          />
          {heading(shown)}
        </label>
      ))}
    </div>
  );
}

export function RefocusSlider({ look, reachUm }: { look: Look; reachUm: number }) {
  const text = `${formatNumber(look.refocusUm, { signDisplay: "exceptZero" })} µm`;
  return (
    <label className={styles.slider}>
      <span>{t("Refocus")}</span>
      <span className="muted">{text}</span>
      <input
        type="range"
        min={-reachUm}
        max={reachUm}
        step={reachUm / STEPS_EACH_WAY}
        value={look.refocusUm}
        aria-valuetext={text}
        onChange={(event) => look.setRefocusUm(event.target.valueAsNumber)}
        onDoubleClick={() => look.setRefocusUm(0)}
      />
    </label>
  );
}
