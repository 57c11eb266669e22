import { useState } from "react";
import { t } from "../i18n";
import { Facts } from "../ui/Facts";
import { formatNumber, formatTime, heading } from "../ui/format";
import { Badge } from "../ui/Status";
import { CALLS, SEVERE } from "./calls";
import { type CellChoice, Cells } from "./Cells";
import { Coverage } from "./Coverage";
import { LeftOut } from "./LeftOut";
import type { Report } from "./queries";
import styles from "./Reports.module.css";

interface Row extends CellChoice {
  amount: string;
  details?: (string | null)[];
}

function rowsOf({ content }: Report): Row[] {
  const counts = { ...content.other_classes, unsure: content.unsure_count };
  return [
    ...content.result.lines.map(({ name, amount, span, basis, classes }) => ({
      title: name,
      amount,
      classes,
      details: [span && t("95% interval {{span}}", { span }), basis],
    })),
    ...Object.entries(counts)
      .filter(([, number]) => number)
      .map(([name, n]) => ({ title: heading(name), amount: formatNumber(n), classes: [name] })),
  ];
}

/** One version of a report, whether provisional, signed or about to be. */
export function ReportView({ slideId, report }: { slideId: string; report: Report }) {
  const [opened, setOpened] = useState<CellChoice>();
  const { content } = report;
  const { call, reason, is_severe, notes } = content.result;
  const { icon: Icon, title, tone } = CALLS[call];
  return (
    <div className="stack">
      <div className="stack tight">
        <p className={styles.call} data-tone={tone}>
          <Icon /> {title} {is_severe && <Badge {...SEVERE} />}
        </p>
        <p>{reason}</p>
      </div>
      <dl className={styles.lines}>
        {rowsOf(report).map((row) => (
          <div key={row.title}>
            <dt>{row.title}</dt>
            <dd className={styles.amount}>
              {row.classes.length ? (
                <button type="button" className="link" onClick={() => setOpened(row)}>
                  {row.amount}
                </button>
              ) : (
                row.amount
              )}
            </dd>
            {row.details?.filter(Boolean).map((detail) => (
              <dd key={detail}>
                <small>{detail}</small>
              </dd>
            ))}
          </div>
        ))}
      </dl>
      <Coverage report={report} />
      {notes.map((note) => (
        <p key={note}>{note}</p>
      ))}
      <LeftOut fields={content.left_out} />
      <Facts
        facts={[
          [t("Accession number"), content.accession_number],
          [t("Patient code"), content.patient_code],
          [t("Assay"), content.assay_title],
          [t("Species"), content.species.join(", ")],
          [t("Fields"), content.field_sentences.join(" ")],
          [t("Model"), content.models.map((model) => model.title).join("; ")],
          [
            t("Signed by"),
            report.signed_at && `${report.signer_name}, ${formatTime(report.signed_at)}`,
          ],
          [t("Reason for the amendment"), report.amendment_reason],
          [t("Comment"), report.comment],
        ]}
      />
      {opened && (
        <Cells
          slideId={slideId}
          report={report}
          title={opened.title}
          classes={opened.classes}
          onClose={() => setOpened(undefined)}
        />
      )}
    </div>
  );
}
