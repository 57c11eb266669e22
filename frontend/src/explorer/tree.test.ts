import { expect, test } from "vitest";
import { NOTHING, picked } from "./figures";
import { layOutTree } from "./tree";

test("a branch spans its own leaves, and has a cluster only below the cut", () => {
  const merges = [
    [0, 2],
    [1, 3],
  ];
  const tree = { merges, merge_distances: [1, 4], leaves: [1, 0, 2], clusters: [1, 0, 1] };
  const [pair, root] = layOutTree(tree).slice(3);
  expect(pair).toMatchObject({ first: 1, last: 2, cluster: 1, distance: 1 });
  expect(root).toMatchObject({ first: 0, last: 2, cluster: undefined });
});

test("a click with Shift adds cells, and a second takes them out", () => {
  const both = picked(picked(NOTHING, [1], false), [2, 3], true);
  expect([...both.cells]).toEqual([1, 2, 3]);
  expect([...picked(both, [2, 3], true).cells]).toEqual([1]);
});
