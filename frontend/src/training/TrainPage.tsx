import { keepPreviousData, useMutation, useQuery } from "@tanstack/react-query";
import { CircleX, Lock, Play, Tags, TriangleAlert } from "lucide-react";
import { useState } from "react";
import { useLocation } from "wouter";
import { useManagedSites } from "../account/me";
import { answer, api, type Schemas } from "../api/client";
import { AssaySelect } from "../slides/AssaySelect";
import { assaysQuery, type Slide } from "../slides/queries";
import { Button, ButtonLink } from "../ui/Button";
import { Checkbox, ErrorNotice, Form, Input } from "../ui/Form";
import { count, heading } from "../ui/format";
import { Page } from "../ui/Page";
import { Placeholder, Unloaded } from "../ui/Placeholder";
import { Notice } from "../ui/Status";
import { labelledSlidesQuery, previewQuery } from "./queries";
import { readSettings, settingsOf } from "./settings";
import { SettingsInputs } from "./SettingsInputs";
import { SlideChoice } from "./SlideChoice";
import { toggled } from "./toggled";
import styles from "./Training.module.css";

type Assay = Schemas["Assay"];

export function TrainPage() {
  const assays = useQuery(assaysQuery);
  const [name, setName] = useState<string>();
  const assay = assays.data?.find((each) => each.name === name) ?? assays.data?.[0];
  if (!useManagedSites().length) {
    return (
      <Placeholder icon={Lock} title="Only model managers train models">
        An admin of your site can give you that role.
      </Placeholder>
    );
  }
  if (!assay) return <Unloaded what="the form" query={assays} />;
  return (
    <Page title="Train a model" width="narrow">
      <div className="card padded stack">
        <AssaySelect value={assay.name} onChange={(event) => setName(event.target.value)} />
        <ForAssay key={assay.name} assay={assay} />
      </div>
    </Page>
  );
}

function ForAssay({ assay }: { assay: Assay }) {
  const slides = useQuery(labelledSlidesQuery(assay.name));
  if (!slides.data) return <Unloaded what="the labelled slides" query={slides} />;
  if (slides.data.length) return <TrainForm assay={assay} slides={slides.data} />;
  return (
    <Placeholder
      icon={Tags}
      title="No slide of this assay is labelled"
      action={<ButtonLink href="/slides/new">New slide</ButtonLink>}
    >
      Upload a folder with its labels.csv. From LED stacks, the light is learned too.
    </Placeholder>
  );
}

function TrainForm({ assay, slides }: { assay: Assay; slides: Slide[] }) {
  const [, navigate] = useLocation();
  // Real slides if there are any, so that nobody mixes in simulated ones by accident.
  const [chosen, setChosen] = useState(() => {
    const real = slides.filter((slide) => !slide.simulated);
    return (real.length ? real : slides).map(({ id }) => id);
  });
  const [classes, setClasses] = useState(assay.classes);
  const selection = { assay: assay.name as Schemas["AssayEnum"], slides: chosen, classes };
  const preview = useQuery({ ...previewQuery(selection), placeholderData: keepPreviousData });
  const found = chosen.length ? preview.data : undefined;
  const settings = settingsOf(assay.settings_schema);
  const train = useMutation({
    mutationFn: async (value: (name: string) => string) => {
      const body = { ...selection, title: value("title"), settings: readSettings(settings, value) };
      return answer(api.POST("/api/v1/trainings/", { body }));
    },
  });
  return (
    <Form
      onSubmit={(value) =>
        train.mutate(value, {
          onSuccess: ({ id }) => navigate(`/models/runs/${id}`, { replace: true }),
        })
      }
    >
      <SlideChoice slides={slides} chosen={chosen} onChange={setChosen} />
      {found && (
        <fieldset>
          <legend>Classes to learn</legend>
          <div className={styles.classes}>
            {Object.entries(found.label_counts).map(([name, labels]) => (
              <Checkbox
                key={name}
                label={heading(name)}
                hint={count(labels, "label")}
                checked={classes.includes(name)}
                onChange={() => setClasses(toggled(classes, name))}
              />
            ))}
          </div>
        </fieldset>
      )}
      {found && <Verdict {...found} />}
      <Input
        label="Name"
        name="title"
        hint="Of the model. Users at every site can read it."
        maxLength={120}
        autoComplete="off"
        required
      />
      <SettingsInputs settings={settings} />
      <ErrorNotice error={train.error ?? preview.error} />
      <div className="row">
        <Button
          type="submit"
          variant="primary"
          icon={Play}
          disabled={train.isPending || !found || Boolean(found.refusal)}
        >
          {found && !found.refusal ? `Train on ${count(found.field_count, "field")}` : "Train"}
        </Button>
        <ButtonLink href="/models" variant="quiet">
          Cancel
        </ButtonLink>
      </div>
    </Form>
  );
}

function Verdict({ refusal, left_out_count: leftOut }: Schemas["Preview"]) {
  return (
    <>
      {refusal && (
        <Notice tone="danger" icon={CircleX} title="No model can be trained on these">
          {refusal}
        </Notice>
      )}
      {leftOut > 0 && (
        <Notice tone="caution" icon={TriangleAlert} title={`${count(leftOut, "field")} left out`}>
          Only a field that is fully labelled for every ticked class is used, since anything
          unlabelled would be learned as nothing. Fewer classes may bring more fields in.
        </Notice>
      )}
    </>
  );
}
