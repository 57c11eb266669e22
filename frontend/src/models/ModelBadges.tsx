import { MapPin, Package, ShieldCheck, ShieldQuestion } from "lucide-react";
import { SIMULATED } from "../slides/states";
import { count } from "../ui/format";
import { Badge } from "../ui/Status";
import { type Model, useInForce, usePlaceName } from "./queries";

export function ModelBadges({ model, isPromoted }: { model: Model; isPromoted: boolean }) {
  const placeName = usePlaceName();
  const places = useInForce()
    .filter((deployment) => deployment.model === model.id)
    .map(({ site, microscope }) => (site ? placeName(microscope ?? site) : "every site"));
  const where = (places.length === 1 && places[0]) || count(places.length, "place");
  return (
    <div className="row">
      {model.simulated && <Badge {...SIMULATED} />}
      {model.is_starter ? (
        <Badge tone="neutral" icon={Package} title="Starter" />
      ) : isPromoted ? (
        <Badge tone="neutral" icon={ShieldCheck} title="Promoted" />
      ) : (
        <Badge tone="neutral" icon={ShieldQuestion} title="Candidate" />
      )}
      {places.length > 0 && <Badge tone="working" icon={MapPin} title={`Deployed at ${where}`} />}
    </div>
  );
}
