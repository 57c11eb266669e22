import { useState } from "react";
import { useSettled } from "../viewer/settled";
import type { Result } from "./queries";

export type Shown = "amplitude" | "phase" | "colour";

/** Every depth is a new picture to compute and fetch, so the slider must rest this long first. */
const SETTLE_MS = 120;

/** What is shown of a reconstruction and at which depth, with the query that asks for it. */
export function useLook(result: Result, first: Shown) {
  const choices: Shown[] = ["amplitude", "phase"];
  if (result.wavelengths_nm.length === 3) choices.unshift("colour");
  const [shown, setShown] = useState(choices.includes("colour") ? "colour" : first);
  const [refocusUm, setRefocusUm] = useState(0);
  const settledUm = useSettled(refocusUm, SETTLE_MS);
  const query = `shown=${shown}&refocus_um=${settledUm}`;
  return { choices, shown, setShown, refocusUm, setRefocusUm, query };
}

export type Look = ReturnType<typeof useLook>;
