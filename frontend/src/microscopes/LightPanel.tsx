import { useQuery } from "@tanstack/react-query";
import { useEffect, useMemo } from "react";
import { t } from "../i18n";
import { Button } from "../ui/Button";
import { ErrorNotice } from "../ui/Form";
import { formatNumber } from "../ui/format";
import { createStore } from "../ui/store";
import { LedPainter } from "./LedPainter";
import { filled } from "./presets";
import { type Instrument, patternsQuery } from "./queries";
import { type Remote, useRemoteState } from "./remote";

interface Props {
  id: string;
  remote: Remote;
  instrument: Instrument;
}

interface Lighting {
  drive: number[];
  isAcknowledged?: boolean;
  error?: Error;
}

/** Sends one pattern at a time, so that a quick stroke skips to its newest state. */
function createLighting(remote: Remote) {
  const store = createStore<Lighting>({ drive: [] });
  let isSending = false;

  async function show(drive: number[]) {
    store.set({ drive });
    if (isSending) return;
    isSending = true;
    try {
      while (store.get().drive.length && !store.get().isAcknowledged) {
        const sent = store.get().drive;
        await remote.perform({ type: "show", drive: sent });
        if (store.get().drive === sent) store.set({ drive: sent, isAcknowledged: true });
      }
    } catch (error) {
      store.set({ drive: [], error: error as Error });
    }
    isSending = false;
  }

  return { store, show: (drive: number[]) => void show(drive) };
}

export function LightPanel({ id, remote, instrument }: Props) {
  const { lights, max_total_drive, calibration } = instrument;
  const objectiveNa = instrument.optics.objective_na ?? null;
  const { failed, hasControl, canAct } = useRemoteState(remote);
  const { store, show } = useMemo(() => createLighting(remote), [remote]);
  const { drive, isAcknowledged, error } = store.useValue();
  const patterns = useQuery(patternsQuery(id)).data ?? [];

  // Whoever takes control first needs to see the slide.
  useEffect(() => {
    if (!hasControl) store.set({ drive: [] });
    else if (canAct && !store.get().drive.length && !store.get().error) {
      show(filled(lights, objectiveNa, "Bright field", { level: 1, wavelengthNm: null }));
    }
  }, [hasControl, canAct, lights, objectiveNa, show, store]);

  // The map must not go on showing light that a failure has put out.
  useEffect(() => {
    const { drive } = store.get();
    if (failed && failed.type !== "show" && drive.length) show(drive.map(() => 0));
  }, [failed, show, store]);

  const total = drive.reduce((sum, level) => sum + level, 0);
  return (
    <section className="card padded stack">
      <div className="row spread">
        <h2>{t("LEDs")}</h2>
        <small role="status">
          {drive.length > 0 && t(isAcknowledged ? "Shown on the LEDs" : "Sending…")}
        </small>
      </div>
      <LedPainter
        lights={lights}
        drive={drive}
        objectiveNa={objectiveNa}
        onChange={show}
        disabled={!canAct}
        dead={calibration?.dead_leds}
      />
      {total > max_total_drive && (
        <small>
          {t("Dimmed to {{share}} to stay within the current limit.", {
            share: formatNumber(max_total_drive / total, { style: "percent" }),
          })}
        </small>
      )}
      {patterns.map((pattern) => (
        <fieldset key={pattern.assay} disabled={!canAct}>
          <legend>{pattern.title}</legend>
          <div className="row">
            {pattern.drive.map((levels, index) => (
              <Button key={index} onClick={() => show(levels)}>
                {t("Exposure {{number}}", { number: index + 1 })}
              </Button>
            ))}
          </div>
        </fieldset>
      ))}
      <ErrorNotice error={error ?? null} />
    </section>
  );
}
