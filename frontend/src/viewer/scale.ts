import { t } from "../i18n";

const LONGEST_BAR_PX = 120;

/** The longest round length (1, 2 or 5 times a power of ten) that fits the bar. */
export function scaleBar(resolution: number, pixelSizeUm: number | null, isCalibrated = false) {
  const unitsPerScreenPixel = resolution * (pixelSizeUm ?? 1);
  const longest = LONGEST_BAR_PX * unitsPerScreenPixel;
  const power = 10 ** Math.floor(Math.log10(longest));
  const length = power * ([5, 2].find((step) => step * power <= longest) ?? 1);
  // Until someone measures it, the pixel size is whatever the file or its sender said.
  const micrometres = isCalibrated ? t("µm, calibrated") : t("µm, as stated");
  const unit = pixelSizeUm === null ? "px" : micrometres;
  return {
    widthPx: length / unitsPerScreenPixel,
    text: `${Number(length.toPrecision(1))} ${unit}`,
  };
}
