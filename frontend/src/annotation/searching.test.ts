import { expect, test } from "vitest";
import { nextUnsearched, type Searched, shareSearched, wholeOf } from "./searching";

test("a sweep winds through the whole field, and then stops", () => {
  const [field, screen] = [
    { width: 1000, height: 700 },
    { width: 400, height: 400 },
  ];
  const searched: Searched[] = [];
  for (let next; (next = nextUnsearched(field, screen, searched));) {
    expect(shareSearched(wholeOf(field), searched)).toBeLessThan(1);
    searched.push({ ...next, ...screen });
  }
  expect(searched.map(({ x, y }) => [x, y].join())).toEqual([
    ...["200,200", "500,200", "800,200"],
    ...["800,500", "500,500", "200,500"],
  ]);
  expect(shareSearched(wholeOf(field), searched)).toBe(1);
});
