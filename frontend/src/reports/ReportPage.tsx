import { useQuery } from "@tanstack/react-query";
import { Ban, Eye, History, Images, PenLine, Wrench } from "lucide-react";
import { useState } from "react";
import { galleryAddress } from "../annotation/addresses";
import { answer, api, queryClient } from "../api/client";
import { t } from "../i18n";
import { refreshSlide, type Slide, slideQuery } from "../slides/queries";
import { SIMULATED } from "../slides/states";
import { Button, ButtonLink, DownloadLink } from "../ui/Button";
import { Page } from "../ui/Page";
import { Unloaded } from "../ui/Placeholder";
import { Badge, Notice } from "../ui/Status";
import { CALLS, STATUSES } from "./calls";
import { Clashes } from "./Clashes";
import { CorrectSlide } from "./CorrectSlide";
import { NumberForm } from "./NumberForm";
import { type Report, type Reports, reportsQuery, versionOf } from "./queries";
import styles from "./Reports.module.css";
import { ReportView } from "./ReportView";
import { SameImages } from "./SameImages";
import { SignDialog } from "./SignDialog";
import { SlideRecord } from "./SlideRecord";

export function ReportPage({ id }: { id: string }) {
  const slide = useQuery(slideQuery(id));
  const reports = useQuery(reportsQuery(id));
  if (!slide.data) return <Unloaded what={t("the slide")} query={slide} />;
  if (!reports.data) return <Unloaded what={t("the report")} query={reports} />;

  const { signed, provisional, is_outdated, clashes, same_images } = reports.data;
  const [newest, ...replaced] = signed;
  return (
    <Page
      title={t("Report for {{slide}}", { slide: slide.data.accession_number })}
      actions={<Actions slide={slide.data} />}
    >
      {slide.data.withdrawn_at && (
        <Notice tone="danger" icon={Ban} title={t("This slide has been withdrawn")} />
      )}
      <Clashes slide={slide.data} clashes={clashes} />
      <SameImages slides={same_images} />
      {is_outdated && (
        <Notice tone="caution" icon={History} title={t("Changed since signed")}>
          {t("The signed report stands until an expert amends it.")}
        </Notice>
      )}
      <div className={styles.layout}>
        <div className="stack">
          {newest && <Version slideId={id} report={newest} />}
          {(!newest || is_outdated) && <Version slideId={id} report={provisional} />}
          {replaced.map((report) => (
            <details key={report.version} className="stack tight">
              <summary>
                {t("Version {{version}}, replaced: {{call}}", {
                  version: report.version,
                  call: CALLS[report.content.result.call].title,
                })}
              </summary>
              <Version slideId={id} report={report} />
            </details>
          ))}
        </div>
        <Aside slideId={id} reports={reports.data} />
      </div>
    </Page>
  );
}

function Actions({ slide }: { slide: Slide }) {
  const [correcting, setCorrecting] = useState(false);
  return (
    <div className="row">
      <ButtonLink href={`/slides/${slide.id}`} icon={Images}>
        {t("Fields")}
      </ButtonLink>
      <Button icon={Wrench} onClick={() => setCorrecting(true)}>
        {t("Correct")}
      </Button>
      {correcting && <CorrectSlide slide={slide} onClose={() => setCorrecting(false)} />}
    </div>
  );
}

function Version({ slideId, report }: { slideId: string; report: Report }) {
  const file = (kind: string) =>
    `/api/v1/slides/${slideId}/report/${kind}/?version=${versionOf(report)}`;
  const status = STATUSES[report.status];
  const title = report.signed_at
    ? t("{{status}}, version {{version}}", { status, version: report.version })
    : status;
  return (
    <section className="card padded stack" aria-label={title}>
      <header className="row spread">
        <div className="row">
          <h2>{title}</h2>
          {report.content.simulated && <Badge {...SIMULATED} />}
        </div>
        <div className="row">
          <DownloadLink href={file("pdf")}>PDF</DownloadLink>
          <DownloadLink href={file("fhir")}>FHIR</DownloadLink>
        </div>
      </header>
      <ReportView slideId={slideId} report={report} />
    </section>
  );
}

function Aside({ slideId: id, reports }: { slideId: string; reports: Reports }) {
  const [signing, setSigning] = useState(false);
  const { to_sign, obstacles, signed, measurements, provisional, changes } = reports;
  async function measure(values: Record<string, number>) {
    const changed = await answer(
      api.PUT("/api/v1/slides/{id}/measurements/", { params: { path: { id } }, body: { values } }),
    );
    queryClient.setQueryData(reportsQuery(id).queryKey, changed);
    refreshSlide(id);
  }
  return (
    <div className="stack">
      {to_sign && (
        <section className="card padded stack">
          <h2>{t("Signature")}</h2>
          {obstacles.map((obstacle) => (
            <p key={obstacle}>{obstacle}</p>
          ))}
          <div className="row">
            <ButtonLink href={galleryAddress(id)} icon={Eye}>
              {t("Review findings")}
            </ButtonLink>
            <Button
              variant="primary"
              icon={PenLine}
              disabled={obstacles.length > 0}
              onClick={() => setSigning(true)}
            >
              {signed.length ? t("Amend") : t("Sign")}
            </Button>
          </div>
          {signing && (
            <SignDialog slideId={id} latest={to_sign} onClose={() => setSigning(false)} />
          )}
        </section>
      )}
      {measurements.length > 0 && (
        <section className="card padded stack">
          <h2>{t("Measured counts")}</h2>
          <NumberForm
            inputs={measurements}
            asked={provisional.content.result.asks}
            save={measure}
          />
        </section>
      )}
      {changes.length > 0 && (
        <section className="card padded stack">
          <h2>{t("Record")}</h2>
          <SlideRecord changes={changes} inputs={measurements} />
        </section>
      )}
    </div>
  );
}
