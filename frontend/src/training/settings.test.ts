import { expect, test } from "vitest";
import { readSettings, settingsOf } from "./settings";

const settings = settingsOf({
  properties: {
    steps: { anyOf: [{ type: "integer" }, { type: "null" }], default: null },
    noise: { type: "number", default: 3 },
    signed: { type: "boolean", default: false },
    frames: { type: "array", default: [] },
    scheme: { type: "string", enum: ["ring", "learned"], default: "learned" },
  },
});
const read = (typed: Record<string, string>) =>
  readSettings(settings, (name) => typed[name.replace("setting ", "")] ?? "");

test("an untouched form sets nothing", () => {
  expect(read({ noise: "3", scheme: "learned" })).toEqual({});
});

test("values are read as people type them", () => {
  const typed = { steps: " 200", noise: "2,5", signed: "on", frames: "0, 4;7,", scheme: "ring" };
  expect(read(typed)).toEqual({
    steps: 200,
    noise: 2.5,
    signed: true,
    frames: [0, 4, 7],
    scheme: "ring",
  });
});

test("what is no number is refused by name, never dropped", () => {
  expect(() => read({ steps: "1,000" })).toThrow("Steps: “1,000” is not a plain number.");
});
