import { useMutation, useQuery } from "@tanstack/react-query";
import { Camera, Grid3x3, Square } from "lucide-react";
import { useState } from "react";
import { t } from "../i18n";
import { assaysQuery } from "../slides/queries";
import { Activity } from "../ui/Activity";
import { Button } from "../ui/Button";
import { ErrorNotice, Form, Input, Select } from "../ui/Form";
import { formatNumber } from "../ui/format";
import styles from "./Microscope.module.css";
import type { Instrument } from "./queries";
import { ReferencePrompt } from "./ReferencePrompt";
import { LiveCounts, RecordButtons } from "./Recording";
import { type Command, type Remote, useRemoteState } from "./remote";
import { ScheduleGuide } from "./ScheduleGuide";
import { SlideCounts } from "./SlideCounts";

const MAX_SCAN_FIELDS = 1000;

type Lighting = Extract<Command, { type: "capture" }>["light"];

interface Part {
  ask: (command: Command) => void;
}

export function SlidePanel({ remote, instrument }: { remote: Remote; instrument: Instrument }) {
  const { status, hasControl, canAct } = useRemoteState(remote);
  const act = useMutation({ mutationFn: remote.perform });
  const stop = useMutation({ mutationFn: remote.perform });
  const { slide, live, done = 0, total = 0 } = status ?? {};
  const recordedAssays = (useQuery(assaysQuery).data ?? [])
    .filter(({ name, reads_recordings }) => reads_recordings && status?.models[name])
    .map(({ name }) => name);
  const steps = { done: formatNumber(done), total: formatNumber(total) };
  return (
    <section className="card padded stack">
      <h2>
        {t("Slide")} {slide?.is_open && slide.accession_number}
      </h2>
      <ReferencePrompt key={slide?.id} remote={remote} onTake={act.reset} />
      <fieldset className="stack" disabled={!canAct}>
        {slide?.is_open && recordedAssays.includes(slide.assay) ? (
          <RecordButtons ask={act.mutate} />
        ) : slide?.is_open ? (
          <CaptureButtons instrument={instrument} ask={act.mutate} />
        ) : (
          <StartSlide key={slide?.id} assays={Object.keys(status?.models ?? {})} ask={act.mutate} />
        )}
      </fieldset>
      {status?.activity === "capturing" && (
        <Activity
          title={t("Capturing")}
          detail={
            live
              ? t("second {{done}} of {{total}}", steps)
              : t("frame {{done}} of {{total}}", steps)
          }
          progress={total ? done / total : 0}
        >
          <Button
            icon={Square}
            disabled={!hasControl}
            onClick={() => stop.mutate({ type: "stop", at_once: true })}
          >
            {t("Stop")}
          </Button>
        </Activity>
      )}
      {live && <LiveCounts live={live} />}
      <ErrorNotice error={act.error ?? stop.error} />
      {!instrument.has_stage &&
        recordedAssays.map((assay) => <ScheduleGuide key={assay} remote={remote} assay={assay} />)}
      {/* Last, so that the buttons stay still while the counts change. */}
      {slide && <SlideCounts slide={slide} />}
    </section>
  );
}

function StartSlide({ assays, ask }: Part & { assays: string[] }) {
  const offered = useQuery(assaysQuery).data?.filter(({ name }) => assays.includes(name));
  return (
    <Form
      onSubmit={(value) =>
        ask({
          type: "start_slide",
          accession_number: value("accession_number"),
          assay: value("assay"),
          patient_code: value("patient_code"),
        })
      }
    >
      <div className={styles.pair}>
        <Input label={t("Accession number")} name="accession_number" maxLength={100} required />
        <Input label={t("Patient code (optional)")} name="patient_code" maxLength={100} />
      </div>
      <Select label={t("Assay")} name="assay" required>
        {offered?.map(({ name, title }) => (
          <option key={name} value={name}>
            {t(title)}
          </option>
        ))}
      </Select>
      <div>
        <Button type="submit" variant="primary">
          {t("Start slide")}
        </Button>
      </div>
    </Form>
  );
}

function CaptureButtons({ instrument, ask }: Part & { instrument: Instrument }) {
  const [light, setLight] = useState<Lighting>("model");
  return (
    <Form
      onSubmit={(value) =>
        ask({ type: "capture", light, fields: Number(value("fields")), advance: true })
      }
    >
      <div className={styles.pair}>
        {instrument.lights.length > 0 && (
          <Select
            label={t("Capture under")}
            onChange={({ target }) => setLight(target.value as Lighting)}
          >
            <option value="model">{t("The model’s light")}</option>
            <option value="stack">{t("Each LED in turn")}</option>
            <option value="shown">{t("The light shown")}</option>
          </Select>
        )}
        {instrument.has_stage && (
          <Input
            label={t("Fields to scan")}
            name="fields"
            type="number"
            min={1}
            max={MAX_SCAN_FIELDS}
            defaultValue={10}
            required
          />
        )}
      </div>
      <div className="row">
        <Button
          variant="primary"
          icon={Camera}
          onClick={() => ask({ type: "capture", light, advance: false })}
        >
          {t("Capture field")}
        </Button>
        {instrument.has_stage && (
          <Button type="submit" icon={Grid3x3}>
            {t("Scan")}
          </Button>
        )}
        <Button variant="quiet" onClick={() => ask({ type: "finish_slide" })}>
          {t("Finish slide")}
        </Button>
      </div>
    </Form>
  );
}
