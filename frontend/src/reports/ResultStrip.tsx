import { useQuery } from "@tanstack/react-query";
import { Link } from "wouter";
import { t } from "../i18n";
import { fieldsQuery, type Slide } from "../slides/queries";
import { ErrorNotice } from "../ui/Form";
import { Clashes } from "./Clashes";
import { Coverage } from "./Coverage";
import { LeftOut } from "./LeftOut";
import { reportsQuery } from "./queries";
import { SameImages } from "./SameImages";

/** What a technician needs while the patient is still there: the result, and what it lacks. */
export function ResultStrip({ slide }: { slide: Slide }) {
  const { data: reports, error } = useQuery(reportsQuery(slide.id));
  const fields = useQuery(fieldsQuery(slide.id)).data ?? [];
  if (!reports) return <ErrorNotice error={error} />;

  const [signed] = reports.signed;
  const shown = signed ?? reports.provisional;
  const { reason, lines, asks } = shown.content.result;
  // Those that are waiting or have failed are told of elsewhere on the page.
  const judged = new Set(
    fields
      .filter(({ state }) => state === "analysed" || state === "unsuitable")
      .map(({ id }) => id),
  );
  return (
    <>
      {slide.result && (
        <p>
          {lines[0]?.interval && (
            <strong>
              {lines[0].name} {lines[0].amount}
              {lines[0].span && ` (${lines[0].span})`}.{" "}
            </strong>
          )}
          {reason}{" "}
          {signed?.amendment_reason &&
            t("Amended by {{name}}: {{reason}}", {
              name: signed.signer_name,
              reason: signed.amendment_reason,
            })}
          {!signed && asks.length > 0 && (
            <Link href={`/slides/${slide.id}/report`}>{t("Enter the missing count")}</Link>
          )}
        </p>
      )}
      {!signed && slide.result && <Coverage report={shown} />}
      <Clashes slide={slide} clashes={reports.clashes} />
      <SameImages slides={reports.same_images} />
      <LeftOut fields={reports.provisional.content.left_out.filter(({ id }) => judged.has(id))} />
    </>
  );
}
