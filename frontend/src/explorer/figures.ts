// What the figures share: a field's spectra, and the one selection of cells.
import type { Schemas } from "../api/client";

export type Figures = Schemas["Figures"];

export interface Selection {
  cells: ReadonlySet<number>;
  /** The component that chose them, if one did. */
  component?: number;
}

export interface Linked {
  figures: Figures;
  selection: Selection;
  onSelect: (selection: Selection) => void;
}

export const NOTHING: Selection = { cells: new Set() };

export const total = (values: number[]) => values.reduce((sum, value) => sum + value, 0);

/** The cells of each cluster. */
export function membersOf({ clusters }: Pick<Figures, "clusters">): number[][] {
  const members: number[][] = [];
  clusters.forEach((cluster, cell) => (members[cluster] ??= []).push(cell));
  return members;
}

export function meanSpectrum({ spectra, modes }: Figures, cells: number[]): number[] {
  return modes.map((_, band) => total(cells.map((it) => spectra[it]?.[band] ?? 0)) / cells.length);
}

/** How much of a base spectrum each cell holds. */
export function scoresOn({ spectra, base_spectra }: Figures, component: number): number[] {
  const base = base_spectra[component] ?? [];
  return spectra.map((cell) => total(cell.map((value, band) => value * (base[band] ?? 0))));
}

/** The cells that stand out on a component, by two standard deviations. */
export function byComponent(figures: Figures, component: number): Selection {
  const scores = scoresOn(figures, component);
  const mean = total(scores) / scores.length;
  const spread = Math.sqrt(total(scores.map((score) => (score - mean) ** 2)) / scores.length);
  const cells = scores.flatMap((score, cell) => (Math.abs(score - mean) > 2 * spread ? cell : []));
  return { cells: new Set(cells), component };
}

/** The index of the least distance, or undefined if none is within reach. */
export function nearest<Item>(
  items: Item[],
  distance: (item: Item) => number,
  reach = Infinity,
): number | undefined {
  let [best, least]: [number | undefined, number] = [undefined, reach];
  items.forEach((item, index) => {
    const own = distance(item);
    if (own < least) [best, least] = [index, own];
  });
  return best;
}

/** With Shift or Ctrl, a click adds cells, or takes them out if all are in already. */
export function picked({ cells }: Selection, chosen: number[], adds: boolean): Selection {
  if (!adds) return { cells: new Set(chosen) };
  const removed = new Set(chosen.every((cell) => cells.has(cell)) ? chosen : []);
  return { cells: new Set([...cells, ...chosen].filter((cell) => !removed.has(cell))) };
}
