import { useMutation, useQuery } from "@tanstack/react-query";
import { Hand, TriangleAlert, WifiOff } from "lucide-react";
import { useEffect, useMemo } from "react";
import { t } from "../i18n";
import { SIMULATED } from "../slides/states";
import { Button } from "../ui/Button";
import { ErrorNotice } from "../ui/Form";
import { Page } from "../ui/Page";
import { Unloaded } from "../ui/Placeholder";
import { Badge, Notice } from "../ui/Status";
import { Backlog } from "./Backlog";
import { CalibrationPanel } from "./CalibrationPanel";
import { Enrolment } from "./Enrolment";
import { LightPanel } from "./LightPanel";
import { LivePreview } from "./LivePreview";
import styles from "./Microscope.module.css";
import { presence } from "./presence";
import { instrumentQuery, microscopeQuery } from "./queries";
import { type Command, createRemote, type Remote, useRemoteState } from "./remote";
import { SlidePanel } from "./SlidePanel";
import { StagePad } from "./StagePad";

export function MicroscopePage({ id }: { id: string }) {
  const query = useQuery(microscopeQuery(id));
  const remote = useMemo(() => createRemote(id), [id]);
  const isFound = Boolean(query.data);
  useEffect(() => (isFound ? remote.follow() : undefined), [remote, isFound]);
  const { isOnline, isDropped, status } = useRemoteState(remote);
  // An agent whose devices have never opened has nothing to describe.
  const enabled = Boolean(status && !status.problem);
  const instrument = useQuery({ ...instrumentQuery(id), enabled }).data;
  const control = useMutation({ mutationFn: remote.perform });
  if (!query.data) return <Unloaded what={t("the microscope")} query={query} />;

  const microscope = { ...query.data, is_online: isOnline ?? query.data.is_online };
  const actions = (
    <div className="row">
      <span className="muted">{microscope.site_name}</span>
      {instrument?.optics.simulated && <Badge {...SIMULATED} title={t("Simulated")} />}
      {!isDropped && <Badge {...presence({ ...microscope, status: status ?? null })} />}
      {isOnline && <ControlButton remote={remote} onAsk={control.mutate} />}
    </div>
  );
  return (
    <Page title={microscope.name} actions={actions}>
      {isDropped && (
        <Notice tone="caution" icon={WifiOff} title={t("Reconnecting to the server…")} />
      )}
      {isOnline && status?.problem && (
        <Notice tone="danger" icon={TriangleAlert} title={status.problem} />
      )}
      <ErrorNotice error={control.error} />
      {instrument && (
        <div className={styles.bench}>
          <div className="stack">
            <section className="card padded stack" aria-label={t("Live preview")}>
              <LivePreview remote={remote} instrument={instrument} />
              {instrument.has_stage && <StagePad remote={remote} instrument={instrument} />}
            </section>
          </div>
          <div className="stack">
            <SlidePanel remote={remote} instrument={instrument} />
            {instrument.lights.length > 0 && (
              <LightPanel id={id} remote={remote} instrument={instrument} />
            )}
          </div>
        </div>
      )}
      {instrument && <CalibrationPanel id={id} remote={remote} instrument={instrument} />}
      <div className="columns">
        {status && <Backlog spool={status.spool} isCurrent={microscope.is_online} />}
        <Enrolment microscope={microscope} instrument={instrument} />
      </div>
    </Page>
  );
}

function ControlButton({ remote, onAsk }: { remote: Remote; onAsk: (command: Command) => void }) {
  const { status, hasControl } = useRemoteState(remote);
  if (hasControl) {
    return (
      <Button onClick={() => onAsk({ type: "release_control" })}>{t("Release control")}</Button>
    );
  }
  return (
    <>
      {status?.controller && <span>{t("{{name}} has control", { name: status.controller })}</span>}
      <Button variant="primary" icon={Hand} onClick={() => onAsk({ type: "take_control" })}>
        {t("Take control")}
      </Button>
    </>
  );
}
