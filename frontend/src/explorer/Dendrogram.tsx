import { useMemo } from "react";
import { t } from "../i18n";
import { rounded } from "../ui/format";
import { type Linked, membersOf, nearest, picked } from "./figures";
import { Figure, lineThrough, Plot } from "./Plot";
import { layOutTree, type TreeNode } from "./tree";

/** Under the leaves, where the selected ones are marked. */
const FOOT = 0.05;

export function Dendrogram({ figures, selection, onSelect }: Linked) {
  const nodes = useMemo(() => layOutTree(figures), [figures]);
  const top = figures.merge_distances.reduce((most, own) => Math.max(most, own), 1e-9);
  const up = (distance: number) => FOOT + ((1 - FOOT) * distance) / top;
  const bracket = ({ children, distance }: TreeNode) =>
    children.map((child, side) =>
      lineThrough([
        [child.across, up(child.distance)],
        [child.across, up(distance)],
        [children[1 - side]?.across ?? 0, up(distance)],
      ]),
    );
  const marks = [...selection.cells].map((cell) => {
    const across = nodes[cell]?.across ?? 0;
    return lineThrough([
      [across, 0],
      [across, 0.8 * FOOT],
    ]);
  });
  function distanceTo({ across, distance, children }: TreeNode, x: number, y: number) {
    const halfBar = Math.abs(across - (children[0]?.across ?? across));
    return Math.hypot(Math.max(Math.abs(x - across) - halfBar, 0), y - up(distance));
  }
  const title = t("Dendrogram");
  return (
    <Figure title={title} hint={t("Click a branch for its cells.")}>
      <Plot
        label={title}
        levels={[0, top / 2, top].map((distance) => [up(distance), rounded(distance)])}
        stops={[]}
        caption={t("Cells, joined by Ward’s distance")}
        onPick={([x, y], adds) => {
          const { first = 0, last = 0 } =
            nodes[nearest(nodes, (it) => distanceTo(it, x, y)) ?? 0] ?? {};
          onSelect(picked(selection, figures.leaves.slice(first, last + 1), adds));
        }}
      >
        {[undefined, ...membersOf(figures).keys()].map((cluster) => (
          <path
            key={cluster ?? "above"}
            data-cluster={cluster}
            d={nodes
              .filter((node) => node.cluster === cluster)
              .flatMap(bracket)
              .join("")}
          />
        ))}
        <path data-look="selected" d={marks.join("")} />
      </Plot>
    </Figure>
  );
}
