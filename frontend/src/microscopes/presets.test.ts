import { expect, test } from "vitest";
import type { Light } from "../models/leds";
import { filled, painted, strokeLevel } from "./presets";

const lights: Light[] = [
  { na_x: -0.1, na_y: 0, wavelength_nm: 630 },
  { na_x: -0.1, na_y: 0, wavelength_nm: 530 },
  { na_x: 0.1, na_y: 0, wavelength_nm: 530 },
  { na_x: 0.6, na_y: 0, wavelength_nm: 530 },
  { role: "dark" },
];
const white = { level: 1, wavelengthNm: null };
const green = { level: 0.5, wavelengthNm: 530 };

test("presets follow the cut-off and the brush, and skip reference frames", () => {
  expect(filled(lights, 0.3, "Bright field", white)).toEqual([1, 1, 1, 0, 0]);
  expect(filled(lights, 0.3, "Dark field", white)).toEqual([0, 0, 0, 1, 0]);
  expect(filled(lights, 0.3, "Left half", green)).toEqual([0, 0.5, 0, 0, 0]);
});

test("a brush changes only its own colour, and erases what it has painted", () => {
  const drive = painted(lights, [1, 0, 0, 0, 0], [0, 1], green);
  expect(drive).toEqual([1, 0.5, 0, 0, 0]);
  expect(strokeLevel(lights, drive, [0, 1], green)).toBe(0);
  expect(strokeLevel(lights, drive, [0, 1], white)).toBe(1);
});
