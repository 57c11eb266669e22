import { expect, test } from "vitest";
import type { Finding } from "../viewer/findings";
import type { Label } from "../viewer/labels";
import { BLANK, type Decision, editOf } from "./judging";

const place = { x: 5, y: 6, width: 30, height: 30 };
const finding = { id: "f", field: "a", class_name: "infected", score: 0.9, ...place } as Finding;
const labelled = (content: Partial<Label>): Label => ({
  ...{ ...BLANK, id: "l", field: "a", version: "v", author: "expert", x: 7, y: 7 },
  ...content,
});
const decide = (decision: Decision, label?: Label) =>
  editOf({ id: "f", field: "a", finding, label }, decision, {
    username: "expert",
    healthyClasses: ["uninfected"],
    fallbackClass: "ring",
  });

test("a first verdict copies the finding's id, class and place", () => {
  expect(decide({ verdict: "rejected" })).toMatchObject({
    id: "f",
    after: { ...place, class_name: "infected", verdict: "rejected", finding: "f" },
  });
  expect(decide({ deleted: true })).toBeUndefined();
});

test("accepting keeps a stage, and overrules a healthy class", () => {
  expect(decide({ verdict: "confirmed" }, labelled({ class_name: "schizont" }))).toBeUndefined();
  expect(decide({ verdict: "confirmed" }, labelled({ class_name: "uninfected" }))).toMatchObject({
    id: "l",
    after: { class_name: "infected", x: 7 },
  });
});

test("agreeing with a technician's label is recorded", () => {
  const imported = labelled({ class_name: "ring", author: "technician" });
  expect(decide({ verdict: "confirmed" }, imported)?.after.class_name).toBe("ring");
});

test("accepting a label of one's own import is recorded", () => {
  const own = labelled({ class_name: "ring" });
  expect(decide({ verdict: "confirmed" }, { ...own, source: "drawn" })).toBeUndefined();
  expect(decide({ verdict: "confirmed" }, { ...own, source: "imported" })).toBeDefined();
});

test("only a confirmed sign of disease has a species", () => {
  const vivax = labelled({ class_name: "ring", species: "vivax" });
  expect(decide({ class_name: "uninfected" }, vivax)?.after.species).toBe("");
  expect(decide({ verdict: "artefact" }, vivax)?.after.species).toBe("");
  expect(decide({ class_name: "schizont" }, vivax)?.after.species).toBe("vivax");
});
