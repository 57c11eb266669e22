import { HardDrive, TriangleAlert } from "lucide-react";
import type { Schemas } from "../api/client";
import { t } from "../i18n";
import { Facts } from "../ui/Facts";
import { count, formatBytes } from "../ui/format";
import { Notice } from "../ui/Status";

type Spool = Schemas["SpoolStatus"];

const WARNING_DAYS = 7;
const YEAR_DAYS = 365;

export function describeBacklog({ backlog_fields, backlog_bytes }: Spool): string {
  return backlog_fields
    ? `${count(backlog_fields, "field")}, ${formatBytes(backlog_bytes)}`
    : t("Nothing to send");
}

function describeDays(days: number | null): string {
  if (days === null) return t("Unknown until there are captures");
  if (days < 1) return t("Less than a day");
  return days > YEAR_DAYS ? t("More than a year") : count(Math.floor(days), "day");
}

export function Backlog({ spool, isCurrent }: { spool: Spool; isCurrent: boolean }) {
  const days = spool.days_until_full;
  return (
    <section className="card padded stack">
      <h2>{t("Backlog")}</h2>
      <Facts
        facts={[
          [t("Waiting"), describeBacklog(spool)],
          [t("In the spool"), formatBytes(spool.held_bytes)],
          [t("Room left"), formatBytes(spool.room_bytes)],
          [t("Until the spool fills"), describeDays(days)],
        ]}
      />
      <small>
        {t("The time is at the last week’s pace, if nothing more is sent.")}{" "}
        {!isCurrent && t("These figures are from the last contact.")}
      </small>
      {days !== null && days < WARNING_DAYS && spool.backlog_fields > 0 && (
        <Notice tone="caution" icon={HardDrive} title={t("Capture stops when the spool is full")}>
          {t("Restore the link, or export the spool to a USB drive.")}
        </Notice>
      )}
      {spool.refusals.map((refusal) => (
        <Notice key={refusal} tone="danger" icon={TriangleAlert} title={refusal} />
      ))}
    </section>
  );
}
