import { expect, test } from "vitest";
import { covers, regionOf, squareAround } from "./regions";

const field = { width: 1000, height: 100 };

test("a view wider than the field gives the whole field", () => {
  const view = { left: -50.5, top: -300, width: 2000, height: 900 };
  expect(regionOf(view, field)).toEqual({ x: 0, y: 0, ...field });
});

test.each([0, 3.7, 500.2, 999.9])("the region round a cell at %d covers it", (x) => {
  const cell = squareAround(x, 40.5, 31);
  const region = regionOf(cell, field);
  expect(covers(region, cell, field)).toBe(true);
  expect(region).toMatchObject({ width: 128, height: 100 });
  expect(region.x + region.width).toBeLessThanOrEqual(field.width);
  expect(covers(region, squareAround(250, 40, 31), field)).toBe(false);
});
