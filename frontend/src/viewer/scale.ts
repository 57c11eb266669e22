const LONGEST_BAR_PX = 120;

/** The longest round length (1, 2 or 5 times a power of ten) that fits the bar. */
export function scaleBar(resolution: number, pixelSizeUm: number | null) {
  const unitsPerScreenPixel = resolution * (pixelSizeUm ?? 1);
  const longest = LONGEST_BAR_PX * unitsPerScreenPixel;
  const power = 10 ** Math.floor(Math.log10(longest));
  const length = power * ([5, 2].find((step) => step * power <= longest) ?? 1);
  // Nobody measured the pixel size here: it is whatever the file or its sender said.
  const unit = pixelSizeUm === null ? "px" : "µm, as stated";
  return {
    widthPx: length / unitsPerScreenPixel,
    text: `${Number(length.toPrecision(1))} ${unit}`,
  };
}
