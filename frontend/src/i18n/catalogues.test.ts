import { expect, test } from "vitest";

const sources = import.meta.glob<string>(["../*/*.{ts,tsx}", "!../*/*.test.ts", "!../i18n/*"], {
  eager: true,
  query: "?raw",
  import: "default",
});
const catalogues = import.meta.glob<Record<string, string>>("../*/fr.json", {
  eager: true,
  import: "default",
});
const french = Object.values(catalogues).flatMap((catalogue) => Object.entries(catalogue));
const values = (text: string) => text.match(/{{\w+}}/g)?.toSorted() ?? [];

test("every text that is marked for translation has its French", () => {
  const known = new Set(french.map(([english]) => english.replace(/_other$/, "")));
  const marked = Object.values(sources).flatMap((source) =>
    [...source.matchAll(/\bt\(\s*"([^"]+)"/g)].map(([, text = ""]) => text),
  );
  expect(marked.length).toBeGreaterThan(200);
  expect(marked.filter((text) => !known.has(text))).toEqual([]);
});

test("a translation shows the same values as its English", () => {
  for (const [english, translation] of french) {
    expect(values(translation), english).toEqual(values(english));
  }
});
