import { useQuery } from "@tanstack/react-query";
import { ArrowRight } from "lucide-react";
import { PatternFigure } from "../models/PatternFigure";
import { Section } from "../models/Section";
import { ButtonLink } from "../ui/Button";
import { ErrorNotice } from "../ui/Form";
import { rounded } from "../ui/format";
import { Page } from "../ui/Page";
import { Unloaded } from "../ui/Placeholder";
import { Audit } from "./Audit";
import { LossChart } from "./LossChart";
import { trainingQuery } from "./queries";
import { RunStanding } from "./RunStanding";

/** One training run, live while it lasts. */
export function RunPage({ id }: { id: string }) {
  const query = useQuery(trainingQuery(id));
  const run = query.data;
  if (!run) return <Unloaded what="the training run" query={query} />;

  const latest = run.losses.at(-1);
  const actions = run.model && (
    <ButtonLink href={`/models/${run.model}`} variant="primary" icon={ArrowRight}>
      Open the model
    </ButtonLink>
  );
  return (
    <Page title={run.title} actions={actions}>
      <RunStanding run={run} settings={run.settings} />
      <ErrorNotice error={query.error} />
      {latest && (
        <div className="columns">
          <Section title="Loss" aside={<strong>{rounded(latest.loss)}</strong>}>
            <LossChart losses={run.losses} latest={latest} />
          </Section>
          {run.pattern && (
            <Section title={run.model ? "LED pattern" : "LED pattern so far"}>
              <PatternFigure
                pattern={run.pattern}
                objectiveNa={run.dataset?.objective_na ?? null}
              />
            </Section>
          )}
        </div>
      )}
      {run.audit && <Audit checks={run.audit} />}
    </Page>
  );
}
