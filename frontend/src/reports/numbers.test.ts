import { expect, test } from "vitest";
import { parseNumber } from "./numbers";

test.each([
  ["5600", 5600],
  ["5 600", 5600],
  ["4,500,000", 4_500_000],
  ["4.500.000", 4_500_000],
  ["0,975", 0.975],
  ["7.5", 7.5],
  ["5,600", undefined],
  ["5.600", undefined],
  ["-3", undefined],
  ["many", undefined],
])("%s reads as %s", (typed, number) => expect(parseNumber(typed, false)).toBe(number));

test("a count has no decimals, so a mark in it groups thousands", () => {
  expect(parseNumber("2,000", true)).toBe(2000);
});
