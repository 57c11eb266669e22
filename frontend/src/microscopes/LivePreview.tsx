import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { t } from "../i18n";
import { Button } from "../ui/Button";
import { Checkbox, ErrorNotice } from "../ui/Form";
import { formatNumber, rounded } from "../ui/format";
import styles from "./Microscope.module.css";
import type { Instrument } from "./queries";
import { type Preview, type Remote, useRemoteState } from "./remote";

/** Above this share of saturated pixels, detail is being lost. */
const TOO_SATURATED = 0.001;
const DARK = 0.005;

export function LivePreview({ remote, instrument }: { remote: Remote; instrument: Instrument }) {
  const preview = remote.preview.useValue();
  const { isOnline, hasControl, canAct } = useRemoteState(remote);
  const hold = useMutation({
    mutationFn: (exposure_ms: number | null) =>
      remote.perform({ type: "set_exposure", exposure_ms }),
  });
  const { width, height, exposure_range_ms } = instrument.sensor;
  const caption = !preview
    ? t(isOnline ? "Waiting for a picture…" : "No picture while the microscope is offline.")
    : preview.meters.brightness < DARK &&
      t(hasControl ? "It is dark. Switch on some light." : "It is dark. Take control to light it.");
  const exposureMs = preview?.meters.exposure_ms;
  return (
    <>
      <div className={styles.preview} style={{ aspectRatio: width / height }}>
        {preview && <img src={`data:image/jpeg;base64,${preview.jpeg}`} alt={t("Live preview")} />}
        {caption && <p>{caption}</p>}
      </div>
      {preview && <Meters meters={preview.meters} />}
      {exposure_range_ms && exposureMs && (
        <fieldset className="row spread" disabled={!canAct}>
          <span>{t("Exposure {{time}} ms", { time: rounded(exposureMs) })}</span>
          <Checkbox
            key={String(hasControl)}
            label={t("Hold it in the preview")}
            onChange={({ target }) => hold.mutate(target.checked ? exposureMs : null)}
          />
        </fieldset>
      )}
      <ErrorNotice error={hold.error} />
    </>
  );
}

/** Focus has no natural scale, so it is shown against the best since the last reset. */
function Meters({ meters: { focus, saturated_share } }: Pick<Preview, "meters">) {
  const [best, setBest] = useState(focus);
  if (focus > best) setBest(focus);
  const isSaturated = saturated_share > TOO_SATURATED;
  const percent = formatNumber(saturated_share, { style: "percent", maximumFractionDigits: 2 });
  return (
    <div className={styles.meters}>
      <div>
        <div className="row spread">
          <strong>{t("Focus")}</strong>
          <span>
            {rounded(focus)} <small>{t("best {{best}}", { best: rounded(best) })}</small>
          </span>
          <Button variant="quiet" onClick={() => setBest(focus)}>
            {t("Reset")}
          </Button>
        </div>
        <meter aria-label={t("Focus")} value={focus} max={best || 1} />
      </div>
      <div data-warning={isSaturated}>
        <div className="row spread">
          <strong>{t("Saturation")}</strong>
          <span>{isSaturated ? t("{{percent}}: too bright", { percent }) : percent}</span>
        </div>
        <meter aria-label={t("Saturation")} value={saturated_share} max={10 * TOO_SATURATED} />
      </div>
    </div>
  );
}
