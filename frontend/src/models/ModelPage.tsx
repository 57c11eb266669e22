import { useQuery } from "@tanstack/react-query";
import { MapPin } from "lucide-react";
import { useState } from "react";
import { useManagedSites } from "../account/me";
import { AssayTitle } from "../slides/AssayTitle";
import { Button, DownloadLink } from "../ui/Button";
import { count, formatTime } from "../ui/format";
import { Page } from "../ui/Page";
import { Unloaded } from "../ui/Placeholder";
import { Deploy } from "./Deploy";
import { ModelBadges } from "./ModelBadges";
import { ModelCard } from "./ModelCard";
import { PatternFigure } from "./PatternFigure";
import { modelQuery } from "./queries";

export function ModelPage({ id }: { id: string }) {
  const query = useQuery(modelQuery(id));
  const isManager = useManagedSites().length > 0;
  const [deploying, setDeploying] = useState(false);
  const model = query.data;
  if (!model) return <Unloaded what="the model" query={query} />;

  const { pattern } = model;
  const actions = isManager && (
    <div className="row">
      <DownloadLink href={`/api/v1/models/${id}/file/`}>Download</DownloadLink>
      <Button variant="primary" icon={MapPin} onClick={() => setDeploying(true)}>
        Deploy
      </Button>
    </div>
  );
  return (
    <Page title={model.title} width={pattern ? "wide" : "narrow"} actions={actions}>
      <div className="row">
        <ModelBadges model={model} />
        <small>
          <AssayTitle name={model.assay} /> · added {formatTime(model.created_at)}
        </small>
      </div>
      <div className="columns">
        {pattern && (
          <section className="card padded stack">
            <h2>LED pattern</h2>
            <PatternFigure pattern={pattern} objectiveNa={model.objective_na} />
            <p className="muted">
              It takes {count(pattern.drive.length, "exposure")} under this light as one TIFF, or
              the full stack of {pattern.lights.length} frames.
            </p>
          </section>
        )}
        <section className="card padded stack">
          <h2>Card</h2>
          <ModelCard model={model} />
        </section>
      </div>
      {deploying && <Deploy model={model} onClose={() => setDeploying(false)} />}
    </Page>
  );
}
