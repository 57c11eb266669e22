import { useMutation, useQuery } from "@tanstack/react-query";
import { Play, Snowflake } from "lucide-react";
import { useState } from "react";
import { useLocation, useSearchParams } from "wouter";
import { answer, api } from "../api/client";
import { DatasetSelect } from "../models/Choices";
import { type Model, modelQuery } from "../models/queries";
import { assaysQuery, useAssay } from "../slides/queries";
import { Button, ButtonLink } from "../ui/Button";
import { ErrorNotice, Form, Input, Select } from "../ui/Form";
import { Placeholder, Unloaded } from "../ui/Placeholder";
import { Balance } from "./Balance";
import { ManagerForm } from "./ManagerForm";
import { datasetsQuery } from "./queries";
import { readSettings, settingsOf } from "./settings";
import { SettingsInputs } from "./SettingsInputs";
import { SimulatorForm } from "./SimulatorForm";

export function TrainPage() {
  const unlabelled = useQuery(assaysQuery).data?.filter((assay) => !assay.needs_labels) ?? [];
  const [name, setName] = useState("");
  const assay = unlabelled.find((each) => each.name === name);
  return (
    <ManagerForm title="Train a model">
      <Select label="Learn from" value={name} onChange={({ target }) => setName(target.value)}>
        <option value="">Labelled fields</option>
        {unlabelled.map((each) => (
          <option key={each.name} value={each.name}>
            A simulator: {each.title}
          </option>
        ))}
      </Select>
      {assay ? <SimulatorForm key={name} assay={assay} /> : <TrainForm verb="Train" />}
    </ManagerForm>
  );
}

export function TunePage({ id }: { id: string }) {
  const model = useQuery(modelQuery(id));
  const assay = useAssay(model.data?.assay ?? "");
  if (!model.data) return <Unloaded what="the model" query={model} />;
  return (
    <ManagerForm title={`Fine-tune ${model.data.title}`}>
      <p className="muted">A new version starts from this one’s network and pattern.</p>
      {assay && !assay.needs_labels ? (
        <SimulatorForm assay={assay} start={model.data} />
      ) : (
        <TrainForm verb="Fine-tune" start={model.data} />
      )}
    </ManagerForm>
  );
}

export function CalibratePage({ id }: { id: string }) {
  const model = useQuery(modelQuery(id));
  if (!model.data) return <Unloaded what="the model" query={model} />;
  return (
    <ManagerForm title={`Calibrate ${model.data.title}`}>
      <p className="muted">
        A new version keeps this network, and measures its errors on the dataset’s training and
        validation slides that it was not trained on. Only a calibrated model can call a slide
        positive or negative.
      </p>
      <TrainForm verb="Calibrate" start={model.data} />
    </ManagerForm>
  );
}

function TrainForm({ verb, start }: { verb: "Train" | "Fine-tune" | "Calibrate"; start?: Model }) {
  const [, navigate] = useLocation();
  const [search] = useSearchParams();
  const [chosen, setChosen] = useState(search.get("dataset"));
  const query = useQuery(datasetsQuery);
  const datasets = query.data?.filter(({ assay }) => !start || assay === start.assay);
  const dataset = datasets?.find(({ id }) => id === chosen) ?? datasets?.[0];
  const schema = useAssay(dataset?.assay ?? "")?.settings_schema;
  const onlyCalibrates = verb === "Calibrate";
  const settings = schema && !onlyCalibrates ? settingsOf(schema) : [];
  const train = useMutation({
    mutationFn: async (value: (name: string) => string) => {
      const body = {
        dataset: value("dataset"),
        title: value("title"),
        settings: readSettings(settings, value),
        start_from: start?.id,
        only_calibrates: onlyCalibrates,
      };
      return answer(api.POST("/api/v1/trainings/", { body }));
    },
    onSuccess: ({ id }) => navigate(`/models/runs/${id}`, { replace: true }),
  });
  if (!datasets) return <Unloaded what="the datasets" query={query} />;
  if (!dataset) {
    return (
      <Placeholder
        icon={Snowflake}
        title="There is no dataset yet"
        action={<ButtonLink href="/models/datasets/new">Freeze a dataset</ButtonLink>}
      >
        A model learns from labelled fields that have been frozen. From LED stacks, it learns the
        light too.
      </Placeholder>
    );
  }
  return (
    <Form onSubmit={train.mutate}>
      <DatasetSelect
        assay={start?.assay}
        value={dataset.id}
        onChange={({ target }) => setChosen(target.value)}
      />
      <Balance balance={dataset.balance} />
      <Input
        label="Name"
        name="title"
        hint="Of the model. Users at every site can read it."
        maxLength={120}
        autoComplete="off"
        required
      />
      {settings.length > 0 && <SettingsInputs key={dataset.assay} settings={settings} />}
      <ErrorNotice error={train.error} />
      <div className="row">
        <Button type="submit" variant="primary" icon={Play} disabled={train.isPending}>
          {verb}
        </Button>
        <ButtonLink href="/models" variant="quiet">
          Cancel
        </ButtonLink>
      </div>
    </Form>
  );
}
