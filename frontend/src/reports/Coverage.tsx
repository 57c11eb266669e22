import { t } from "../i18n";
import { formatNumber } from "../ui/format";
import type { Report } from "./queries";

/** How many more cells must be examined. It shows nothing once there are enough. */
export function Coverage({ report }: { report: Report }) {
  const { coverage } = report.content.result;
  if (!coverage || coverage.examined >= coverage.needed) return null;
  const { name, examined, needed } = coverage;
  return (
    <div className="stack tight">
      <small>
        {t("{{name}}: {{examined}} of {{needed}} examined, {{more}} more needed", {
          name,
          examined: formatNumber(examined),
          needed: formatNumber(needed),
          more: formatNumber(needed - examined),
        })}
      </small>
      <progress aria-label={name} value={examined} max={needed} />
    </div>
  );
}
