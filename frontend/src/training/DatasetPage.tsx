import { useQuery } from "@tanstack/react-query";
import { Lightbulb, Play } from "lucide-react";
import { useManagedSites } from "../account/me";
import { usePlaceName } from "../models/queries";
import { Section } from "../models/Section";
import { AssayTitle } from "../slides/AssayTitle";
import { SIMULATED } from "../slides/states";
import { ButtonLink } from "../ui/Button";
import { Facts } from "../ui/Facts";
import { count, formatTime, heading } from "../ui/format";
import { Page } from "../ui/Page";
import { Unloaded } from "../ui/Placeholder";
import { Badge } from "../ui/Status";
import { Balance } from "./Balance";
import { type Criteria, LABEL_STATES } from "./CriteriaInputs";
import { datasetQuery } from "./queries";

export function DatasetPage({ id }: { id: string }) {
  const query = useQuery(datasetQuery(id));
  const isManager = useManagedSites().length > 0;
  const placeName = usePlaceName();
  const dataset = query.data;
  if (!dataset) return <Unloaded what="the dataset" query={query} />;

  const criteria = dataset.criteria as Criteria & { slide_count: number };
  const { first_day: first, last_day: last, held_out_microscope: heldOut } = criteria;
  const names = (ids: string[] = []) => ids.map((it) => placeName(it) ?? "another").join(", ");
  const actions = isManager && (
    <div className="row">
      <ButtonLink href={`/models/datasets/${id}/study`} icon={Lightbulb}>
        Illumination study
      </ButtonLink>
      <ButtonLink href={`/models/train?dataset=${id}`} variant="primary" icon={Play}>
        Train a model
      </ButtonLink>
    </div>
  );
  return (
    <Page title={dataset.title} width="narrow" actions={actions}>
      <div className="row">
        {dataset.simulated && <Badge {...SIMULATED} />}
        <small>
          <AssayTitle name={dataset.assay} /> · frozen {formatTime(dataset.created_at)} by{" "}
          {dataset.created_by}
        </small>
      </div>
      <Section title="Class balance">
        <Balance balance={dataset.balance} />
        <p className="muted">
          All slides of one patient lie in one split. Training never sees the test split, and later
          edits to labels change nothing here.
        </p>
      </Section>
      <Section title="Chosen by">
        <Facts
          facts={[
            ["Sites", names(criteria.sites) || "Any"],
            ["Microscopes", names(criteria.microscopes) || "Any"],
            ["Slides", criteria.slide_count && count(criteria.slide_count, "chosen slide")],
            ["Days", (first ?? last) ? `${first ?? "Any"} to ${last ?? "the freeze"}` : "Any"],
            ["Labels", LABEL_STATES[criteria.label_state ?? "complete"]],
            ["Each field", heading(dataset.light)],
            ["Held out", heldOut && names([heldOut])],
            ["SHA-256", <code>{dataset.sha256}</code>],
          ]}
        />
      </Section>
    </Page>
  );
}
