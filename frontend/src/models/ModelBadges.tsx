import { MapPin, Package } from "lucide-react";
import { SIMULATED } from "../slides/states";
import { Badge } from "../ui/Status";
import { type Model, useDeployedAt } from "./queries";

export function ModelBadges({ model }: { model: Model }) {
  const sites = useDeployedAt(model);
  const where = sites.length === 1 ? sites[0] : `${sites.length} sites`;
  return (
    <div className="row">
      {model.simulated && <Badge {...SIMULATED} />}
      {model.is_starter && <Badge tone="neutral" icon={Package} title="Starter" />}
      {sites.length > 0 && <Badge tone="working" icon={MapPin} title={`Deployed at ${where}`} />}
    </div>
  );
}
