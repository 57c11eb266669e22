import { t } from "../i18n";
import { JobAction } from "../jobs/JobAction";
import { type Field, useAssay } from "../slides/queries";
import { fieldStatus } from "../slides/states";
import { Notice } from "../ui/Status";

/** What became of a field, in words that cannot be taken for a diagnosis. */
export function FieldResult({ field, assay }: { field: Field; assay: string }) {
  const isQuantitative = useAssay(assay)?.is_quantitative;
  const { state, analysis, reason, job } = field;
  const status = fieldStatus(field);
  if (state === "pending") {
    return <Notice {...status}>{t("This field has not been searched yet.")}</Notice>;
  }
  if (state !== "analysed") {
    return (
      <Notice {...status}>
        <p>{reason}</p>
        <p>{t("This field was not searched. That is not a negative result.")}</p>
        {state === "failed" && job && (
          <JobAction action="retry" jobIds={[job]}>
            {t("Retry")}
          </JobAction>
        )}
      </Notice>
    );
  }
  if (isQuantitative) {
    return <Notice {...status}>{t("The report pools this count with the other fields’.")}</Notice>;
  }
  if (!analysis?.finding_count) {
    return (
      <Notice {...status}>
        {t(
          "No sign of disease here reached the model’s threshold. That does not make the slide negative.",
        )}
      </Notice>
    );
  }
  return (
    <Notice {...status} title={t("{{candidates}} for review", { candidates: status.title })}>
      {t("This model makes no diagnosis. An expert must judge each one.")}
    </Notice>
  );
}
