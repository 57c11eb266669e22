import { useQuery } from "@tanstack/react-query";
import { Image, Plus, Snowflake } from "lucide-react";
import { Link } from "wouter";
import { useManagedSites } from "../account/me";
import { AssayTitle } from "../slides/AssayTitle";
import { DatasetList, RunList } from "../training/Lists";
import { ButtonLink } from "../ui/Button";
import { count, formatTime } from "../ui/format";
import { Page } from "../ui/Page";
import { Unloaded } from "../ui/Placeholder";
import { LedArray } from "./LedArray";
import { ModelBadges } from "./ModelBadges";
import styles from "./Models.module.css";
import { type Model, modelsQuery } from "./queries";
import { ImportModel } from "./ImportModel";

export function ModelsPage() {
  const models = useQuery(modelsQuery);
  const actions = useManagedSites().length > 0 && (
    <div className="row">
      <ImportModel />
      <ButtonLink href="/models/datasets/new" icon={Snowflake}>
        Freeze a dataset
      </ButtonLink>
      <ButtonLink href="/models/train" variant="primary" icon={Plus}>
        Train a model
      </ButtonLink>
    </div>
  );
  return (
    <Page title="Models" actions={actions}>
      <RunList unfinished />
      {models.data ? (
        <ul className={styles.models} aria-label="Models">
          {models.data.map((model) => (
            <ModelTile key={model.id} model={model} />
          ))}
        </ul>
      ) : (
        <Unloaded what="the models" query={models} />
      )}
      <DatasetList />
      <RunList unfinished={false} />
    </Page>
  );
}

function ModelTile({ model }: { model: Model }) {
  const { pattern } = model;
  return (
    <li>
      <div className={styles.light}>
        {pattern?.drive
          .slice(0, 2)
          .map((drive, index) => (
            <LedArray
              key={index}
              lights={pattern.lights}
              drive={drive}
              objectiveNa={model.objective_na}
            />
          )) ?? (
          <span className="row">
            <Image /> No LED pattern
          </span>
        )}
      </div>
      <div className="stack tight">
        <div>
          <h2>
            <Link href={`/models/${model.id}`}>{model.title}</Link>
          </h2>
          <small>
            <AssayTitle name={model.assay} />
            {model.exposures && ` · ${count(model.exposures, "exposure")}`}
            <br />
            Version {model.version} · {formatTime(model.created_at)}
          </small>
        </div>
        <ModelBadges model={model} isPromoted={model.is_promoted} />
      </div>
    </li>
  );
}
