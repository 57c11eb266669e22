import { keepPreviousData, useMutation, useQuery } from "@tanstack/react-query";
import { Dices, EyeOff } from "lucide-react";
import { useState } from "react";
import { switchUser, useMe } from "../account/me";
import { answer, api } from "../api/client";
import { t } from "../i18n";
import { AssayTitle } from "../slides/AssayTitle";
import list from "../slides/SlideList.module.css";
import { Button, ButtonLink } from "../ui/Button";
import { ErrorNotice } from "../ui/Form";
import { count, formatTime } from "../ui/format";
import { Placeholder, Unloaded } from "../ui/Placeholder";
import { DrawSample } from "./DrawSample";
import { Pager } from "./Pager";
import { type Sample, sampleTitle } from "./queries";

const PAGE_SIZE = 10;

export function Samples() {
  const [page, setPage] = useState(1);
  const [isDrawing, setDrawing] = useState(false);
  const samples = useQuery({
    queryKey: ["samples", "list", page],
    queryFn: () =>
      answer(api.GET("/api/v1/samples/", { params: { query: { page, page_size: PAGE_SIZE } } })),
    placeholderData: keepPreviousData,
  });
  return (
    <section className="stack tight">
      <header className="row spread">
        <h2>{t("Blind re-reading")}</h2>
        <Button icon={Dices} onClick={() => setDrawing(true)}>
          {t("Draw a sample")}
        </Button>
      </header>
      <div className={list.results}>
        {!samples.data ? (
          <Unloaded what={t("the samples")} query={samples} />
        ) : samples.data.count === 0 ? (
          <Placeholder icon={EyeOff} title={t("No sample has been drawn")}>
            {t("Read random cells or slides without anyone's answers, then compare.")}
          </Placeholder>
        ) : (
          <table className={list.table}>
            <thead>
              <tr>
                <th>{t("Sample")}</th>
                <th>{t("Site")}</th>
                <th className={list.minor}>{t("Drawn")}</th>
                <th>{t("Read by")}</th>
                <td />
              </tr>
            </thead>
            <tbody>
              {samples.data.results.map((sample) => (
                <tr key={sample.id}>
                  <th scope="row">
                    {sampleTitle(sample)}{" "}
                    <small>
                      <AssayTitle name={sample.assay} />
                    </small>
                  </th>
                  <td className="muted">{sample.site_name}</td>
                  <td className={list.minor}>{formatTime(sample.created_at)}</td>
                  <td className="muted">{count(sample.reader_count, "reader")}</td>
                  <td>
                    <div className="row">
                      {mayRead(sample) && <ReadButton sample={sample} />}
                      <ButtonLink href={`/review/samples/${sample.id}`}>{t("Results")}</ButtonLink>
                    </div>
                  </td>
                </tr>
              ))}
            </tbody>
          </table>
        )}
      </div>
      <Pager page={page} hasNext={Boolean(samples.data?.next)} onPage={setPage} />
      {isDrawing && <DrawSample onClose={() => setDrawing(false)} />}
    </section>
  );
}

export function mayRead(sample: Sample): boolean {
  return !sample.closed_at && sample.reading_state !== "finished";
}

export function ReadButton({ sample }: { sample: Sample }) {
  const me = useMe();
  const open = useMutation({
    mutationFn: () =>
      answer(api.POST("/api/v1/samples/{id}/read/", { params: { path: { id: sample.id } } })),
    // This also makes the page forget every answer that it had loaded.
    onSuccess: (reading) => switchUser({ ...me, blind_reading: reading.id }),
  });
  return (
    <>
      <Button
        variant="primary"
        icon={EyeOff}
        disabled={open.isPending}
        onClick={() => open.mutate()}
      >
        {sample.reading_state ? t("Go on reading") : t("Read blind")}
      </Button>
      <ErrorNotice error={open.error} />
    </>
  );
}
