import { useMutation } from "@tanstack/react-query";
import { Circle } from "lucide-react";
import { useEffect, useState } from "react";
import { t } from "../i18n";
import { Button } from "../ui/Button";
import { ErrorNotice, Form, Input } from "../ui/Form";
import styles from "./Microscope.module.css";
import { MAX_SECONDS } from "./Recording";
import { type Remote, useRemoteState } from "./remote";
import { classesIn, labelRecordings, nextTurn, type Schedule } from "./schedule";

/** Leads the operator through intertwined recordings. It outlasts a reload of the page. */
export function ScheduleGuide({ remote, assay }: { remote: Remote; assay: string }) {
  const key = `schedule ${location.pathname}`;
  const [schedule, setSchedule] = useState(
    () => JSON.parse(localStorage.getItem(key) ?? "null") as Schedule | null,
  );
  useEffect(() => localStorage.setItem(key, JSON.stringify(schedule)), [key, schedule]);
  return (
    <details open={schedule !== null || undefined}>
      <summary>{t("Record training rounds")}</summary>
      {schedule ? (
        <Turn remote={remote} schedule={schedule} onChange={setSchedule} />
      ) : (
        <Plan assay={assay} onStart={setSchedule} />
      )}
    </details>
  );
}

function Plan({ assay, onStart }: { assay: string; onStart: (schedule: Schedule) => void }) {
  const [error, setError] = useState<Error | null>(null);
  return (
    <Form
      onSubmit={(value) => {
        const classes = classesIn(value("classes"));
        const [rounds, seconds] = [Number(value("rounds")), Number(value("seconds"))];
        if (classes.length < 2) setError(new Error(t("Name two classes or more.")));
        else
          onStart({
            name: value("name").trim(),
            assay,
            classes,
            rounds,
            seconds,
            done: 0,
            slides: {},
          });
      }}
    >
      <small>{t("Classes take turns, so that a model cannot learn the instrument’s drift.")}</small>
      <div className={styles.pair}>
        <Input label={t("Name of the series")} name="name" maxLength={80} required />
        <Input label={t("Classes (A, B, …)")} name="classes" required />
        <Input
          label={t("Rounds")}
          name="rounds"
          type="number"
          min={4}
          max={99}
          defaultValue={8}
          required
        />
        <Input
          label={t("Seconds for each class")}
          name="seconds"
          type="number"
          min={1}
          max={MAX_SECONDS}
          defaultValue={120}
          required
        />
      </div>
      <ErrorNotice error={error} />
      <div>
        <Button type="submit">{t("Begin the rounds")}</Button>
      </div>
    </Form>
  );
}

interface TurnProps {
  remote: Remote;
  schedule: Schedule;
  onChange: (change: (schedule: Schedule | null) => Schedule | null) => void;
}

function Turn({ remote, schedule, onChange }: TurnProps) {
  const { status, canAct } = useRemoteState(remote);
  const { assay, classes, rounds, seconds, done } = schedule;
  const { round, className, endsRound, accessionNumber } = nextTurn(schedule);
  const slide = status?.slide;
  const slideId = slide?.is_open && slide.accession_number === accessionNumber && slide.id;
  useEffect(() => {
    if (slideId)
      onChange((now) => now && { ...now, slides: { ...now.slides, [accessionNumber]: slideId } });
  }, [slideId, accessionNumber, onChange]);
  const record = useMutation({
    mutationFn: async () => {
      if (!slideId)
        await remote.perform({
          type: "start_slide",
          accession_number: accessionNumber,
          assay,
          patient_code: "",
        });
      await remote.perform({ type: "capture", light: "stack", advance: false, seconds });
      onChange((now) => now && { ...now, done: done + 1 });
      if (endsRound) await remote.perform({ type: "finish_slide" });
    },
  });
  const label = useMutation({ mutationFn: () => labelRecordings(schedule) });
  const isOver = round > rounds;
  const ending = label.isSuccess
    ? t("The recordings are labelled, and ready for a dataset.")
    : t("Every round is recorded. An expert can now label them all here.");
  return (
    <div className="stack">
      <progress aria-label={t("Rounds")} value={done} max={rounds * classes.length} />
      <p role="status">
        {isOver
          ? ending
          : t("Round {{round}} of {{rounds}}: flush the channel, then load {{name}}.", {
              round,
              rounds,
              name: className,
            })}
      </p>
      <div className="row">
        {isOver ? (
          <Button
            variant="primary"
            disabled={label.isPending || label.isSuccess}
            onClick={() => label.mutate()}
          >
            {t("Label the recordings")}
          </Button>
        ) : (
          <Button
            variant="primary"
            icon={Circle}
            disabled={!canAct || record.isPending}
            onClick={() => record.mutate()}
          >
            {t("Record {{name}}", { name: className })}
          </Button>
        )}
        <Button variant="quiet" disabled={record.isPending} onClick={() => onChange(() => null)}>
          {t("Leave the rounds")}
        </Button>
      </div>
      <ErrorNotice error={record.error ?? label.error} />
    </div>
  );
}
