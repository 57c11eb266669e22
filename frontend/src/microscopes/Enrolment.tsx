import { useMutation } from "@tanstack/react-query";
import { KeyRound } from "lucide-react";
import { t } from "../i18n";
import { Button } from "../ui/Button";
import { Facts } from "../ui/Facts";
import { ErrorNotice } from "../ui/Form";
import { formatTime } from "../ui/format";
import { Notice } from "../ui/Status";
import {
  type Instrument,
  issueCode,
  type Microscope,
  refreshMicroscopes,
  revoke,
  useAdministeredSites,
} from "./queries";

interface Props {
  microscope: Microscope;
  instrument?: Instrument;
}

export function Enrolment({ microscope, instrument }: Props) {
  const { id, name, is_enrolled, last_contact_at } = microscope;
  const isAdmin = useAdministeredSites().some((site) => site.id === microscope.site);
  const issue = useMutation({ mutationFn: () => issueCode(id) });
  const withdraw = useMutation({
    mutationFn: () => revoke(id),
    onSuccess() {
      issue.reset();
      return refreshMicroscopes();
    },
  });
  const drivers = instrument?.drivers ?? {};
  const question = t("{{name}} will be cut off until it is enrolled again. Revoke it?", { name });
  return (
    <section className="card padded stack">
      <h2>{t("Agent")}</h2>
      {!is_enrolled && (
        <p className="muted">
          {t(
            "A site’s admin makes a one-time code, which links the microscope’s PC to this server.",
          )}
        </p>
      )}
      {last_contact_at && (
        <Facts
          facts={[
            [t("Last contact"), microscope.is_online ? t("Now") : formatTime(last_contact_at)],
            [t("Version"), microscope.agent_version],
            [t("Light driver"), drivers.light],
            [t("Camera driver"), drivers.camera],
            [t("Stage driver"), drivers.stage],
          ]}
        />
      )}
      {issue.data && (
        <Notice tone="working" icon={KeyRound} title={t("Run this on the microscope’s PC")}>
          <input
            aria-label={t("Enrolment command")}
            readOnly
            autoFocus
            value={issue.data.command}
            onFocus={(event) => event.target.select()}
          />
          <small>
            {t("It works once, until {{time}}.", { time: formatTime(issue.data.expires_at) })}{" "}
            {t("Then start the agent:")} <code>hemolux-agent run</code>
          </small>
        </Notice>
      )}
      <ErrorNotice error={issue.error ?? withdraw.error} />
      {isAdmin && (
        <div className="row">
          <Button
            variant={is_enrolled ? "plain" : "primary"}
            icon={KeyRound}
            disabled={issue.isPending}
            onClick={() => issue.mutate()}
          >
            {t("Make an enrolment code")}
          </Button>
          {(is_enrolled || issue.data) && (
            <Button onClick={() => confirm(question) && withdraw.mutate()}>{t("Revoke")}</Button>
          )}
        </div>
      )}
    </section>
  );
}
