import { useMutation } from "@tanstack/react-query";
import { Play, ShieldAlert, ShieldCheck } from "lucide-react";
import { Link } from "wouter";
import { useManagedSites } from "../account/me";
import { answer, api, type Schemas } from "../api/client";
import { Button } from "../ui/Button";
import { ErrorNotice, Form, Input } from "../ui/Form";
import { formatTime } from "../ui/format";
import { Notice } from "../ui/Status";
import { CHECK_STATES, CheckList } from "./CheckList";
import { DatasetSelect } from "./Choices";
import { type Model, refreshModels } from "./queries";
import { Section } from "./Section";

interface Props {
  model: Model;
  gate: Schemas["Gate"];
}

/** Once a model is promoted, the checks are shown as they stood then. */
export function Gate({ model, gate }: Props) {
  const isManager = useManagedSites().length > 0;
  const { promotion } = gate;
  const checks = (promotion ?? gate).checks.map(({ title, state, message, evaluation }) => ({
    title: evaluation ? <Link href={`/models/comparisons/${evaluation}`}>{title}</Link> : title,
    status: CHECK_STATES[state],
    message,
  }));
  const by = promotion && `${formatTime(promotion.created_at)} by ${promotion.created_by}`;
  return (
    <Section title="Gate" aside={by && <small>Promoted {by}</small>}>
      <CheckList label="Checks" checks={checks} />
      {promotion?.override_reason && (
        <Notice tone="caution" icon={ShieldAlert} title="The gate was overridden">
          {promotion.override_reason}
        </Notice>
      )}
      {isManager && <RunChecks model={model} gate={gate} />}
      {isManager && !promotion && <Promote model={model} gate={gate} />}
    </Section>
  );
}

function RunChecks({ model, gate }: Props) {
  const run = useMutation({
    mutationFn: async (value: (name: string) => string) => {
      const [params, body] = [{ path: { id: model.id } }, { dataset: value("dataset") || null }];
      await answer(api.POST("/api/v1/models/{id}/gate/", { params, body }));
      await refreshModels();
    },
  });
  return (
    <details open={!gate.promotion && gate.checks.some(({ state }) => state === "not_run")}>
      <summary>Score it on a dataset</summary>
      <Form onSubmit={run.mutate}>
        <DatasetSelect assay={model.assay} defaultValue={gate.dataset ?? undefined} />
        <ErrorNotice error={run.error} />
        <div>
          <Button type="submit" icon={Play} disabled={run.isPending}>
            Run the checks
          </Button>
        </div>
      </Form>
    </details>
  );
}

function Promote({ model, gate }: Props) {
  const promote = useMutation({
    mutationFn: (value: (name: string) => string) => {
      const body = { model: model.id, override_reason: value("reason") };
      return answer(api.POST("/api/v1/promotions/", { body }));
    },
    onSettled: refreshModels,
  });
  const isRunning = gate.checks.some(({ state }) => state === "running");
  const isStopped = gate.checks.some(({ state }) => state === "failed" || state === "not_run");
  return (
    <Form onSubmit={promote.mutate}>
      {isStopped && (
        <Input
          label="Reason to override"
          name="reason"
          hint="It is kept with the model, and users at every site can read it."
          maxLength={2000}
          autoComplete="off"
          required
        />
      )}
      <ErrorNotice error={promote.error} />
      <div>
        <Button
          type="submit"
          variant={isStopped ? "plain" : "primary"}
          icon={isStopped ? ShieldAlert : ShieldCheck}
          disabled={promote.isPending || (isRunning && !isStopped)}
        >
          {isStopped ? "Override and promote" : "Promote"}
        </Button>
      </div>
    </Form>
  );
}
