import { TriangleAlert } from "lucide-react";
import { Link } from "wouter";
import type { Schemas } from "../api/client";
import { t } from "../i18n";
import { Facts } from "../ui/Facts";
import { count, formatNumber, heading } from "../ui/format";
import { Notice } from "../ui/Status";

type Slide = Schemas["SlideStatus"];

/** What the microscope's own PC has made of a slide so far. */
export function SlideCounts({ slide }: { slide: Slide }) {
  const part = (text: string, number: number) => number > 0 && t(text, { number });
  const fields = [
    count(slide.field_count, "field"),
    part("{{number}} being analysed", slide.pending_field_count),
    part("{{number}} not counted", slide.rejected_field_count),
    part("{{number}} still to send", slide.unsent_field_count),
  ];
  const counts = Object.entries(slide.counts).map(([name, number]): [string, string] => [
    heading(name),
    formatNumber(number),
  ]);
  return (
    <div className="stack tight">
      <p>
        {!slide.is_open && <span className="muted">{t("Last slide:")} </span>}
        <strong>
          {slide.field_count ? (
            <Link href={`/slides/${slide.id}`}>{slide.accession_number}</Link>
          ) : (
            slide.accession_number
          )}
        </strong>{" "}
        <span className="muted">{fields.filter(Boolean).join(" · ")}</span>
      </p>
      {counts.length > 0 && <Facts facts={counts} />}
      {slide.summary && <Summary summary={slide.summary} />}
      <small>{t("Unreviewed counts by {{model}}", { model: slide.model_title })}</small>
      {slide.is_open && slide.advice && (
        <Notice tone="caution" icon={TriangleAlert} title={t(slide.advice)} />
      )}
    </div>
  );
}

function Summary({ summary }: { summary: NonNullable<Slide["summary"]> }) {
  const { call, reason, lines, coverage } = summary;
  return (
    <>
      <p>
        <strong>{heading(call)}.</strong> {reason}
      </p>
      {lines.map((line) => (
        <small key={line}>{line}</small>
      ))}
      {coverage && (
        <label className="stack tight">
          <small>
            {coverage.name}: {formatNumber(coverage.examined)} / {formatNumber(coverage.needed)}
          </small>
          <progress value={coverage.examined} max={coverage.needed} />
        </label>
      )}
    </>
  );
}
