import { useQuery } from "@tanstack/react-query";
import { Gauge, Scale, Wrench } from "lucide-react";
import { useState } from "react";
import { useManagedSites } from "../account/me";
import { AssayTitle } from "../slides/AssayTitle";
import { useAssay } from "../slides/queries";
import { Button, ButtonLink, DownloadLink } from "../ui/Button";
import { ErrorNotice } from "../ui/Form";
import { count, formatTime } from "../ui/format";
import { Page } from "../ui/Page";
import { Unloaded } from "../ui/Placeholder";
import { Compare } from "./Compare";
import { Gate } from "./Gate";
import { ModelBadges } from "./ModelBadges";
import { ModelCard } from "./ModelCard";
import { PatternFigure } from "./PatternFigure";
import { gateQuery, modelQuery } from "./queries";
import { Rollout } from "./Rollout";
import { Section } from "./Section";
import { ClaimedScores, TestScores } from "./TestScores";

export function ModelPage({ id }: { id: string }) {
  const query = useQuery(modelQuery(id));
  const gate = useQuery(gateQuery(id));
  const isManager = useManagedSites().length > 0;
  const [comparing, setComparing] = useState(false);
  const model = query.data;
  const needsLabels = useAssay(model?.assay ?? "")?.needs_labels;
  if (!model) return <Unloaded what="the model" query={query} />;

  const { pattern } = model;
  const isPromoted = model.is_promoted || Boolean(gate.data?.promotion);
  const actions = isManager && (
    <div className="row">
      <Button icon={Scale} onClick={() => setComparing(true)}>
        Compare
      </Button>
      <ButtonLink href={`/models/${id}/tune`} icon={Wrench}>
        Fine-tune
      </ButtonLink>
      {needsLabels && (
        <ButtonLink href={`/models/${id}/calibrate`} icon={Gauge}>
          Calibrate
        </ButtonLink>
      )}
      <DownloadLink href={`/api/v1/models/${id}/file/`}>Export</DownloadLink>
    </div>
  );
  return (
    <Page title={model.title} actions={actions}>
      <div className="row">
        <ModelBadges model={model} isPromoted={isPromoted} />
        <small>
          <AssayTitle name={model.assay} /> · version {model.version} · added{" "}
          {formatTime(model.created_at)}
        </small>
      </div>
      <ErrorNotice error={gate.error} />
      <div className="columns">
        {gate.data && !model.is_starter && <Gate model={model} gate={gate.data} />}
        <Rollout model={model} isPromoted={isPromoted} />
      </div>
      <div className="columns">
        <Section title="Card">
          <ModelCard model={model} />
        </Section>
        {pattern && (
          <Section title="LED pattern">
            <PatternFigure pattern={pattern} objectiveNa={model.objective_na} />
            <p className="muted">
              It takes {count(pattern.drive.length, "exposure")} under this light as one TIFF, or
              the full stack of {pattern.lights.length} frames.
            </p>
          </Section>
        )}
      </div>
      {gate.data?.scores && <TestScores evaluationId={gate.data.scores} />}
      {gate.data?.scores === null && model.card.test && <ClaimedScores test={model.card.test} />}
      {comparing && <Compare model={model} onClose={() => setComparing(false)} />}
    </Page>
  );
}
