import { expect, test } from "vitest";
import { describeLight, layOut } from "./leds";

const light = (na_x: number, na_y: number, wavelength_nm: number) => ({
  na_x,
  na_y,
  wavelength_nm,
});

test("the colours of one LED share its place, and the drawing holds the cut-off", () => {
  const layout = layOut([light(0, 0, 630), light(0.1, -0.2, 630), light(-0, 0, 480)], 0.5);
  expect(layout.leds.map(({ frames }) => frames)).toEqual([[0, 2], [1]]);
  expect(layout.leds[1]).toMatchObject({ x: 0.1, y: -0.2 });
  expect(layout.reach).toBeGreaterThan(0.5);
});

test("frames with no angles lie in rows", () => {
  const { leds, byAngle } = layOut([{}, {}, {}], null);
  expect(byAngle).toBe(false);
  expect(new Set(leds.map(({ x, y }) => `${x} ${y}`)).size).toBe(3);
});

test("a light is described by wavelength, angle and side of the cut-off", () => {
  expect(describeLight(light(0.3, 0.4, 530), 0.28)).toBe(
    "530 nm, 30° off the axis (NA 0.50), dark field",
  );
  expect(describeLight(light(0, 0, 480), 0.28)).toBe("480 nm, on the axis, bright field");
  expect(describeLight({}, 0.28)).toBe("Its light is not stated");
});
