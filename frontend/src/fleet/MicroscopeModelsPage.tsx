import { useQuery } from "@tanstack/react-query";
import { Microscope } from "lucide-react";
import { useManagedSites } from "../account/me";
import type { Schemas } from "../api/client";
import { PatternFigure } from "../models/PatternFigure";
import { useInForce } from "../models/queries";
import { Section } from "../models/Section";
import { useAssay } from "../slides/queries";
import { ButtonLink } from "../ui/Button";
import { formatTime } from "../ui/format";
import { Page } from "../ui/Page";
import { Unloaded } from "../ui/Placeholder";
import { History } from "./History";
import { microscopeQuery, trendsQuery } from "./queries";
import { RollBack } from "./RollBack";
import { RunningModel } from "./RunningModel";
import { TrendCharts } from "./Trends";
import { Contact, Vitals } from "./Vitals";

/** One microscope's models, light, trends and history. */
export function MicroscopeModelsPage({ id }: { id: string }) {
  const [query, trends] = [useQuery(microscopeQuery(id)), useQuery(trendsQuery)];
  const microscope = query.data;
  if (!microscope) return <Unloaded what="the microscope" query={query} />;

  const actions = (
    <ButtonLink href={`/microscopes/${id}`} icon={Microscope}>
      Control it
    </ButtonLink>
  );
  return (
    <Page title={microscope.name} actions={actions}>
      <div className="row">
        <Contact microscope={microscope} />
        <small>{microscope.site_name}</small>
      </div>
      <Vitals microscope={microscope} />
      <div className="columns">
        {microscope.assays.map((own) => (
          <AssayModel key={own.assay} microscope={microscope} own={own} />
        ))}
      </div>
      <Section title="Trends">
        {trends.data ? (
          <TrendCharts trends={trends.data.filter((trend) => trend.microscope === id)} />
        ) : (
          <Unloaded what="the trends" query={trends} />
        )}
      </Section>
      <History id={id} />
    </Page>
  );
}

interface Props {
  microscope: Schemas["FleetMicroscopeDetail"];
  own: Schemas["LitRunning"];
}

function AssayModel({ microscope: { id, site, objective_na: objectiveNa }, own }: Props) {
  const isManager = useManagedSites().some((managed) => managed.id === site);
  const isItsOwn = useInForce().some((it) => it.microscope === id && it.model === own.wanted.id);
  const since = own.running_since && <small>Running since {formatTime(own.running_since)}</small>;
  return (
    <Section title={useAssay(own.assay)?.title ?? own.assay} aside={since}>
      <RunningModel own={own} />
      {own.light && <PatternFigure pattern={own.light} objectiveNa={objectiveNa} />}
      {own.fit && <p className="muted">{own.fit}</p>}
      {isManager && isItsOwn && (
        <div className="row">
          <RollBack model={own.wanted.id} microscopes={[id]}>
            Roll back on this microscope
          </RollBack>
        </div>
      )}
    </Section>
  );
}
