import { Check, CircleX, Clock, Upload } from "lucide-react";
import type { Schemas } from "../api/client";
import type { Status } from "../ui/Status";

export const ROLLOUT_STATES: Record<Schemas["Running"]["state"], Status> = {
  acknowledged: { tone: "neutral", icon: Check, title: "Acknowledged" },
  waiting: { tone: "working", icon: Clock, title: "Not yet running" },
  refused: { tone: "danger", icon: CircleX, title: "Refused" },
  no_agent: { tone: "neutral", icon: Upload, title: "No agent" },
};

export const WITHDRAWING: Status = { tone: "caution", icon: Clock, title: "Still running it" };

export const MEASURES: Record<Schemas["Trend"]["measure"], string> = {
  focus: "Focus",
  brightness: "Brightness",
  rejected_share: "Rejected findings",
};

export const DAY_MS = 24 * 3600 * 1000;

const relative = new Intl.RelativeTimeFormat("en", { numeric: "auto" });
const UNITS = [
  ["day", DAY_MS],
  ["hour", DAY_MS / 24],
  ["minute", 60_000],
] as const;

/** "3 hours ago". */
export function ago(isoTime: string | null): string {
  if (!isoTime) return "Never";
  const elapsedMs = Date.now() - Date.parse(isoTime);
  const [unit, unitMs] = UNITS.find(([, ms]) => elapsedMs >= ms) ?? [];
  return unit ? relative.format(-Math.floor(elapsedMs / unitMs), unit) : "just now";
}

/** Every microscope is offered every assay's starter, and most lack the light for some. */
export function isInUse(own: Pick<Schemas["Running"], "state" | "wanted" | "running">): boolean {
  return !(own.state === "refused" && own.wanted.is_starter && !own.running);
}
