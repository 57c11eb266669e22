import { CopyX, History, PenLine } from "lucide-react";
import { t } from "../i18n";
import type { Slide } from "../slides/queries";
import { Badge } from "../ui/Status";
import { CALLS, SEVERE, STATUSES } from "./calls";

/** A slide's call, and whatever about it needs attention. A provisional call always says so. */
export function ResultBadge({ slide }: { slide: Slide }) {
  const { result, clash } = slide;
  const provisional = result?.status === "provisional";
  const decided = result?.call !== "insufficient" && result?.call !== "needs_review";
  return (
    <span className="row">
      {result && (
        <Badge
          {...CALLS[result.call]}
          title={
            provisional && decided
              ? t("{{call}}, provisional", { call: CALLS[result.call].title })
              : CALLS[result.call].title
          }
        />
      )}
      {result?.severe && <Badge {...SEVERE} />}
      {result?.may_be_severe && !result.severe && (provisional || result.is_outdated) && (
        <Badge {...SEVERE} title={t("May be severe")} />
      )}
      {result?.status === "amended" && (
        <Badge tone="caution" icon={PenLine} title={STATUSES.amended} />
      )}
      {result?.is_outdated && (
        <Badge tone="caution" icon={History} title={t("Changed since signed")} />
      )}
      {clash && <Badge tone="danger" icon={CopyX} title={t("Number clash")} />}
    </span>
  );
}
