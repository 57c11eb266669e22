import { expect, test } from "vitest";
import { scaleBar } from "./scale";

test("without a pixel size the bar counts pixels", () => {
  expect(scaleBar(0.5, null)).toEqual({ widthPx: 100, text: "50 px" });
});

test("the bar is as long as it says at every zoom", () => {
  const pixelSizeUm = 0.07;
  for (let resolution = 1 / 16; resolution < 100; resolution *= 1.1) {
    const { widthPx, text } = scaleBar(resolution, pixelSizeUm);
    expect(text).toMatch(/^(0\.0*)?[125]0* µm, as stated$/);
    expect(widthPx * resolution * pixelSizeUm).toBeCloseTo(parseFloat(text));
    expect(widthPx).toBeGreaterThan(47);
    expect(widthPx).toBeLessThanOrEqual(120);
  }
});
