import { expect, test } from "vitest";
import type { Schemas } from "../api/client";
import { isInUse } from "./states";

const model = (is_starter: boolean) => ({ is_starter }) as Schemas["ModelSummary"];

test("only a starter that a microscope could never run is set aside", () => {
  const refused = { state: "refused", wanted: model(true), running: null } as const;
  expect(isInUse(refused)).toBe(false);
  expect(isInUse({ ...refused, wanted: model(false) })).toBe(true);
  expect(isInUse({ ...refused, running: model(false) })).toBe(true);
  expect(isInUse({ ...refused, state: "waiting" })).toBe(true);
});
