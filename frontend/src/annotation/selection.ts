import { useState } from "react";
import { isPlaced } from "../viewer/labels";
import type { Place } from "../viewer/markers";
import type { Cell } from "./judging";

interface Selection {
  id: string | undefined;
  /** Whether the view has yet to go to it. */
  wanted: boolean;
  inspected: Place | undefined;
}

/** The selected cell, which starts as the address says, and where the view was last sent. */
export function useSelection(address: URLSearchParams, cellOf: (id?: string) => Cell | undefined) {
  const [selection, setSelection] = useState((): Selection => {
    const id = address.get("finding") ?? address.get("label") ?? undefined;
    const [x = NaN, y = NaN] = ["x", "y"].map((axis) => parseFloat(address.get(axis) ?? ""));
    const point = Number.isFinite(x + y) ? { x, y, width: null, height: null } : undefined;
    return { id, wanted: id !== undefined, inspected: point };
  });
  const cell = cellOf(selection.id);
  // A cell's place may be known only later, once its field has loaded.
  const place = cell?.finding ?? (cell?.label && isPlaced(cell.label) ? cell.label : undefined);
  if (selection.wanted && place) {
    setSelection({ id: selection.id, wanted: false, inspected: { ...place } });
  }
  return {
    cell,
    inspected: selection.inspected,
    /** Leaves the view where it is. */
    select: (id: string | undefined) => setSelection({ ...selection, id, wanted: false }),
    inspect: (id: string | undefined) => setSelection({ id, wanted: true, inspected: undefined }),
  };
}
