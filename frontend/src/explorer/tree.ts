import type { Figures } from "./figures";

/** A leaf or a merge. Its leaves are those from `first` to `last` in the tree's order. */
export interface TreeNode {
  across: number;
  distance: number;
  first: number;
  last: number;
  /** Undefined above the cut. */
  cluster?: number;
  children: TreeNode[];
}

type Tree = Pick<Figures, "leaves" | "merges" | "merge_distances" | "clusters">;

/** The cells' nodes, then the merges', with `across` from 0 to 1. */
export function layOutTree({ leaves, merges, merge_distances, clusters }: Tree): TreeNode[] {
  const nodes: TreeNode[] = [];
  leaves.forEach((cell, place) => {
    const [across, cluster] = [(place + 0.5) / leaves.length, clusters[cell]];
    nodes[cell] = { across, distance: 0, first: place, last: place, cluster, children: [] };
  });
  merges.forEach((pair, index) => {
    const [one, other] = pair.map((child) => nodes[child]) as [TreeNode, TreeNode];
    nodes.push({
      across: (one.across + other.across) / 2,
      distance: merge_distances[index] ?? 0,
      first: Math.min(one.first, other.first),
      last: Math.max(one.last, other.last),
      cluster: one.cluster === other.cluster ? one.cluster : undefined,
      children: [one, other],
    });
  });
  return nodes;
}
