import { useQuery } from "@tanstack/react-query";
import { MapPin } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import { useManagedSites } from "../account/me";
import { fleetQuery } from "../fleet/queries";
import { RollBack } from "../fleet/RollBack";
import { ROLLOUT_STATES, WITHDRAWING } from "../fleet/states";
import { Button } from "../ui/Button";
import { formatTime } from "../ui/format";
import { Badge } from "../ui/Status";
import { Deploy } from "./Deploy";
import styles from "./Models.module.css";
import { type Model, useInForce, usePlaceName } from "./queries";
import { Section } from "./Section";

/** Where a model is wanted, and which microscopes have acknowledged it. */
export function Rollout({ model, isPromoted }: { model: Model; isPromoted: boolean }) {
  const isManager = useManagedSites().length > 0;
  const placeName = usePlaceName();
  const [deploying, setDeploying] = useState(false);
  const deployments = useInForce().filter((deployment) => deployment.model === model.id);
  const microscopes = (useQuery(fleetQuery).data ?? []).flatMap((microscope) => {
    const own = microscope.assays.find((it) => [it.wanted.id, it.running?.id].includes(model.id));
    return own ? [{ microscope, own }] : [];
  });
  const defaults = deployments.filter(({ microscope }) => !microscope);
  return (
    <Section title="Roll-out">
      {microscopes.length + defaults.length > 0 ? (
        <ul className={styles.checks} aria-label="Places">
          {microscopes.map(({ microscope: { id, name, site_name, is_online }, own }) => (
            <li key={id} className="row spread">
              <span>
                <Link href={`/fleet/${id}`}>{name}</Link>{" "}
                <small>
                  {site_name}
                  {own.state !== "no_agent" && !is_online && " · offline"}
                </small>
              </span>
              <Badge {...(own.wanted.id === model.id ? ROLLOUT_STATES[own.state] : WITHDRAWING)} />
            </li>
          ))}
          {defaults.map(({ id, site, created_at }) => (
            <li key={id} className="row spread">
              Default of {site ? placeName(site) : "every site"}
              <small>since {formatTime(created_at)}</small>
            </li>
          ))}
        </ul>
      ) : (
        <p className="muted">
          It is deployed nowhere.{!isPromoted && " It must be promoted first."}
        </p>
      )}
      {isManager && (isPromoted || deployments.length > 0) && (
        <div className="row">
          {isPromoted && (
            <Button variant="primary" icon={MapPin} onClick={() => setDeploying(true)}>
              Deploy
            </Button>
          )}
          {deployments.length > 0 && <RollBack model={model.id}>Roll back</RollBack>}
        </div>
      )}
      {deploying && <Deploy model={model} onClose={() => setDeploying(false)} />}
    </Section>
  );
}
