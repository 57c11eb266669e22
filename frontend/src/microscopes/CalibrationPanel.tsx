import { useMutation, useQuery } from "@tanstack/react-query";
import { Check, SlidersHorizontal, TriangleAlert } from "lucide-react";
import { useState } from "react";
import { t } from "../i18n";
import { Activity } from "../ui/Activity";
import { Button } from "../ui/Button";
import { ErrorNotice } from "../ui/Form";
import { formatNumber, formatTime, rounded } from "../ui/format";
import { Notice } from "../ui/Status";
import styles from "./Microscope.module.css";
import { calibrationsQuery, type Instrument } from "./queries";
import { type Remote, useRemoteState } from "./remote";

type Calibration = NonNullable<Instrument["calibration"]>;

interface Props {
  id: string;
  remote: Remote;
  instrument: Instrument;
}

export function CalibrationPanel({ id, remote, instrument }: Props) {
  const { calibration, calibration_steps: steps } = instrument;
  const { status, canAct } = useRemoteState(remote);
  const [stepsDone, setStepsDone] = useState<number>();
  const measure = useMutation({
    mutationFn: (step: string) => remote.perform({ type: "calibrate", step }),
    onSuccess: () => setStepsDone((done = 0) => done + 1),
  });
  const step = stepsDone === undefined ? undefined : steps[stepsDone];
  const goTo = (done?: number) => {
    measure.reset();
    setStepsDone(done);
  };
  // On a thin link the file of the calibration in use comes later than its summary.
  const sent = useQuery(calibrationsQuery(id)).data ?? [];
  const earlier = sent.filter((it) => it.id !== calibration?.id);
  const history = calibration ? [calibration, ...earlier] : earlier;
  return (
    <section className="card padded stack">
      <div className="row spread">
        <h2>{t("Calibration")}</h2>
        {!step && (
          <Button icon={SlidersHorizontal} disabled={!canAct} onClick={() => goTo(0)}>
            {t("Calibrate")}
          </Button>
        )}
      </div>
      {step && (
        <Notice
          tone="working"
          icon={SlidersHorizontal}
          title={t("Step {{number}} of {{total}}", {
            number: steps.indexOf(step) + 1,
            total: steps.length,
          })}
        >
          <p>{t(step.instruction)}</p>
          <div className="row">
            <Button
              variant="primary"
              disabled={!canAct || measure.isPending}
              onClick={() => measure.mutate(step.name)}
            >
              {t("Measure")}
            </Button>
            <Button disabled={measure.isPending} onClick={() => goTo()}>
              {t("Cancel")}
            </Button>
          </div>
        </Notice>
      )}
      {status?.activity === "calibrating" && (
        <Activity
          title={t("Measuring")}
          detail=""
          progress={status.total ? status.done / status.total : 0}
        />
      )}
      <ErrorNotice error={measure.error} />
      {stepsDone === steps.length && !status?.slide?.is_open && (
        <Notice tone="working" icon={Check} title={t("Calibrated. Put the slide back.")} />
      )}
      {!calibration && (
        <p className="muted">{t("No calibration is in use, so frames go uncorrected.")}</p>
      )}
      {calibration?.warnings?.map((warning) => (
        <Notice key={warning} tone="caution" icon={TriangleAlert} title={t(warning)} />
      ))}
      {history.length > 0 && <History history={history} inUse={calibration?.id} />}
    </section>
  );
}

const percent = (share: number) =>
  formatNumber(share, { style: "percent", maximumFractionDigits: 1 });

const COLUMNS: Record<string, (it: Calibration) => string | false> = {
  "Dark level": (it) => rounded(it.dark_level),
  "Dimmest part": (it) => percent(it.flat_minimum),
  "LED gains": ({ led_gains: gains }) =>
    gains.length > 0 && `${rounded(Math.min(...gains))}–${rounded(Math.max(...gains))}`,
  "Dead LEDs": (it) => formatNumber(it.dead_leds.length),
  "Linearity error": (it) => it.linearity_error !== null && percent(it.linearity_error),
  "Electrons a count": (it) => it.electrons_per_count !== null && rounded(it.electrons_per_count),
};

function History({ history, inUse }: { history: Calibration[]; inUse?: string }) {
  return (
    <div className={styles.history} role="region" aria-label={t("Calibrations")} tabIndex={0}>
      <table>
        <thead>
          <tr>
            <th>{t("Made")}</th>
            {Object.keys(COLUMNS).map((name) => (
              <th key={name}>{t(name)}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {history.map((it) => (
            <tr key={it.id}>
              <td>
                {formatTime(it.made_at)} {it.id === inUse && <small>{t("in use")}</small>}
              </td>
              {Object.entries(COLUMNS).map(([name, describe]) => (
                <td key={name}>{describe(it) || "–"}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
