import { useMutation, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { answer, api, type Schemas } from "../api/client";
import { t } from "../i18n";
import { AssaySelect } from "../slides/AssaySelect";
import { refreshSlide, sessionsQuery, type Slide, slideListQuery } from "../slides/queries";
import { Button } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { ErrorNotice, Form, Input, Select } from "../ui/Form";
import { count, formatTime } from "../ui/format";
import { useSettled } from "../ui/useSettled";
import { cleanAccessionNumber } from "../upload/scanner";

type Value = (name: string) => string;

export function CorrectSlide({ slide, onClose }: { slide: Slide; onClose: () => void }) {
  const [mistake, setMistake] = useState("details");
  const params = { path: { id: slide.id } };
  const correct = useMutation({
    mutationFn: (value: Value) => {
      const reason = value("reason");
      if (mistake === "fields") {
        const body = { reason, session: value("session"), to: value("to") };
        return answer(api.POST("/api/v1/slides/{id}/move/", { params, body }));
      }
      const wanted =
        mistake === "details"
          ? {
              accession_number: cleanAccessionNumber(value("accession")),
              patient_code: value("patient"),
              assay: value("assay") as Schemas["AssayEnum"],
            }
          : { withdrawn: !slide.withdrawn_at };
      const body = { reason, ...wanted };
      return answer(api.POST("/api/v1/slides/{id}/correct/", { params, body }));
    },
    onSuccess: () => {
      refreshSlide(slide.id);
      onClose();
    },
  });
  return (
    <Dialog title={t("Correct {{slide}}", { slide: slide.accession_number })} onClose={onClose}>
      <Form onSubmit={correct.mutate}>
        <Select
          label={t("What is wrong?")}
          value={mistake}
          onChange={(event) => setMistake(event.target.value)}
        >
          <option value="details">{t("Its number, patient code or assay")}</option>
          <option value="fields">{t("Some fields belong to another slide")}</option>
          <option value="slide">
            {slide.withdrawn_at
              ? t("It was withdrawn by mistake")
              : t("It must not count: withdraw it")}
          </option>
        </Select>
        {mistake === "details" && <Details slide={slide} />}
        {mistake === "fields" && <Destination slide={slide} />}
        <Input
          label={t("Reason")}
          name="reason"
          hint={t("It stays on record, with your name. A signed report is never altered.")}
          maxLength={300}
          required
        />
        <ErrorNotice error={correct.error} />
        <div>
          <Button type="submit" variant="primary" disabled={correct.isPending}>
            {t("Save the correction")}
          </Button>
        </div>
      </Form>
    </Dialog>
  );
}

function Details({ slide }: { slide: Slide }) {
  const text = { maxLength: 100, autoComplete: "off" };
  return (
    <div className="row">
      <Input
        {...text}
        label={t("Accession number")}
        name="accession"
        defaultValue={slide.accession_number}
        required
      />
      <Input
        {...text}
        label={t("Patient code (optional)")}
        name="patient"
        defaultValue={slide.patient_code}
      />
      <AssaySelect defaultValue={slide.assay} />
    </div>
  );
}

function Destination({ slide }: { slide: Slide }) {
  const [number, setNumber] = useState("");
  const sessions = useQuery(sessionsQuery(slide.id)).data ?? [];
  const search = cleanAccessionNumber(useSettled(number));
  const found = useQuery(slideListQuery({ search, site: slide.site })).data?.results ?? [];
  return (
    <>
      <Select label={t("Upload to move")} name="session" required>
        {sessions.toReversed().map(({ id, files, created_at }) => (
          <option key={id} value={id}>
            {formatTime(created_at)}, {count(files.length, "file")}: {files[0]?.name}
          </option>
        ))}
      </Select>
      <div className="row">
        <Input
          label={t("Search by accession number")}
          value={number}
          onChange={(event) => setNumber(event.target.value)}
        />
        <Select label={t("Move it to")} name="to" required>
          <option value="">{t("Choose a slide")}</option>
          {found
            .filter(({ id, withdrawn_at }) => id !== slide.id && !withdrawn_at)
            .map(({ id, accession_number, created_at }) => (
              <option key={id} value={id}>
                {accession_number}, {formatTime(created_at)}
              </option>
            ))}
        </Select>
      </div>
    </>
  );
}
