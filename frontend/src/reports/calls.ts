import {
  CircleArrowDown,
  CircleArrowUp,
  CircleCheck,
  CircleDashed,
  CircleMinus,
  CirclePlus,
  Eye,
  Siren,
} from "lucide-react";
import type { Schemas } from "../api/client";
import { t } from "../i18n";
import type { Status } from "../ui/Status";

export const CALLS: Record<Schemas["SlideResult"]["call"], Status> = {
  positive: { tone: "finding", icon: CirclePlus, title: t("Positive") },
  negative: { tone: "neutral", icon: CircleMinus, title: t("Negative") },
  low: { tone: "finding", icon: CircleArrowDown, title: t("Low") },
  normal: { tone: "neutral", icon: CircleCheck, title: t("Normal") },
  high: { tone: "finding", icon: CircleArrowUp, title: t("High") },
  counted: { tone: "neutral", icon: CircleCheck, title: t("Counted") },
  insufficient: { tone: "caution", icon: CircleDashed, title: t("Insufficient") },
  needs_review: { tone: "caution", icon: Eye, title: t("Needs review") },
};

export const STATUSES: Record<Schemas["Report"]["status"], string> = {
  provisional: t("Provisional"),
  signed: t("Signed"),
  amended: t("Amended"),
};

export const SEVERE: Status = { tone: "danger", icon: Siren, title: t("Severe") };
