import { Link } from "wouter";
import type { Schemas } from "../api/client";
import { nameOf } from "../models/queries";
import { Badge } from "../ui/Status";
import { ROLLOUT_STATES } from "./states";

export function ModelLink({ model }: { model: Schemas["ModelSummary"] }) {
  return <Link href={`/models/${model.id}`}>{nameOf(model)}</Link>;
}

/** The wanted model of one assay, and the running one where they differ. */
export function RunningModel({ own }: { own: Schemas["Running"] }) {
  const { wanted, running, state, problem, passed_over: passedOver } = own;
  return (
    <div>
      <div className="row">
        <ModelLink model={wanted} />
        <Badge {...ROLLOUT_STATES[state]} />
      </div>
      {running && running.id !== wanted.id && (
        <small>
          Still runs <ModelLink model={running} />.{" "}
        </small>
      )}
      <small>
        {problem} {passedOver && `Passed over ${passedOver}`}
      </small>
    </div>
  );
}
