import { Link } from "wouter";
import type { Schemas } from "../api/client";
import { t } from "../i18n";
import { formatTime } from "../ui/format";

type Change = Schemas["Change"];

function describe({ kind, before, after }: Change, inputs: Schemas["Input"][]): string {
  const titled = (name: string) => inputs.find((input) => input.name === name)?.title ?? name;
  const values = { before: before || "–", after: after || "–" };
  return {
    accession_number: t("Accession number changed from {{before}} to {{after}}", values),
    patient_code: t("Patient code changed from {{before}} to {{after}}", values),
    assay: t("Assay changed from {{before}} to {{after}}", values),
    moved_out: t("Fields moved to {{after}}", values),
    moved_in: t("Fields moved here from {{before}}", values),
    withdrawn: t("Withdrawn"),
    restored: t("Restored"),
    number_shared: t("Shares its number with another slide"),
    measured: t("Measurements entered: {{after}}", { after: values.after.replace(/\w+/g, titled) }),
  }[kind];
}

/** Every correction and entry, newest first. */
export function SlideRecord({
  changes,
  inputs,
}: {
  changes: Change[];
  inputs: Schemas["Input"][];
}) {
  return (
    <ul className="plain-list stack tight" aria-label={t("Record")}>
      {changes.map((change) => (
        <li key={change.id}>
          {change.other_slide ? (
            <Link href={`/slides/${change.other_slide}`}>{describe(change, inputs)}</Link>
          ) : (
            describe(change, inputs)
          )}
          <br />
          <small>
            {[formatTime(change.created_at), change.author, change.reason]
              .filter(Boolean)
              .join(" · ")}
          </small>
        </li>
      ))}
    </ul>
  );
}
