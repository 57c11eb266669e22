import { t } from "../i18n";
import { formatNumber, heading } from "../ui/format";
import { Segments } from "../viewer/Segments";
import type { Look } from "./look";
import styles from "./Reconstruction.module.css";

const FEWEST_STEPS_EACH_WAY = 30;

export function ShownChoice({ look }: { look: Look }) {
  const options = look.choices.map((shown) => ({
    title: heading(shown),
    checked: shown === look.shown,
    onChoose: () => look.setShown(shown),
  }));
  return <Segments label={t("What to show")} options={options} />;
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
        step={10 ** Math.floor(Math.log10(reachUm / FEWEST_STEPS_EACH_WAY))}
        value={look.refocusUm}
        aria-valuetext={text}
        onChange={(event) => look.setRefocusUm(event.target.valueAsNumber)}
        onDoubleClick={() => look.setRefocusUm(0)}
      />
    </label>
  );
}
