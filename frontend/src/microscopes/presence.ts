import { KeyRound, Radio, TriangleAlert, WifiOff } from "lucide-react";
import { t } from "../i18n";
import type { Status as Look } from "../ui/Status";
import type { Microscope } from "./queries";

export function presence({ is_enrolled, is_online, status }: Microscope): Look {
  if (is_online && status?.problem) {
    return { tone: "danger", icon: TriangleAlert, title: t("Device fault") };
  }
  if (is_online) return { tone: "working", icon: Radio, title: t("Online") };
  if (is_enrolled) return { tone: "caution", icon: WifiOff, title: t("Offline") };
  return { tone: "neutral", icon: KeyRound, title: t("Not enrolled") };
}
