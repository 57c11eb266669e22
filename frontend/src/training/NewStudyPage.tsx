import { useMutation, useQuery } from "@tanstack/react-query";
import { Play } from "lucide-react";
import { useLocation } from "wouter";
import { answer, api, type Schemas } from "../api/client";
import { useAssay } from "../slides/queries";
import { Button, ButtonLink } from "../ui/Button";
import { ErrorNotice, Form } from "../ui/Form";
import { Unloaded } from "../ui/Placeholder";
import { ManagerForm } from "./ManagerForm";
import { datasetQuery } from "./queries";
import { readSettings, settingsOf } from "./settings";
import { SettingsInputs } from "./SettingsInputs";

export function NewStudyPage({ id }: { id: string }) {
  const dataset = useQuery(datasetQuery(id));
  const assay = useAssay(dataset.data?.assay ?? "");
  if (!dataset.data || !assay) return <Unloaded what="the dataset" query={dataset} />;
  return (
    <ManagerForm title={`Illumination study of ${dataset.data.title}`}>
      <p className="muted">
        Trains under each kind of light, several times over, and compares the errors on slides kept
        apart. It needs LED stacks, and takes as long as one training for every scheme and trial.
      </p>
      <StudyForm dataset={id} assay={assay} />
    </ManagerForm>
  );
}

function StudyForm({ dataset, assay }: { dataset: string; assay: Schemas["Assay"] }) {
  const [, navigate] = useLocation();
  const ofStudy = settingsOf(assay.study_schema);
  // The study varies the scheme itself.
  const ofTraining = settingsOf(assay.settings_schema).filter(({ name }) => name !== "scheme");
  const start = useMutation({
    mutationFn: async (value: (name: string) => string) => {
      const body = {
        dataset,
        settings: readSettings(ofTraining, value),
        study_settings: readSettings(ofStudy, value),
      };
      return answer(api.POST("/api/v1/studies/", { body }));
    },
    onSuccess: ({ id }) => navigate(`/models/studies/${id}`, { replace: true }),
  });
  return (
    <Form onSubmit={start.mutate}>
      <SettingsInputs settings={[...ofStudy, ...ofTraining]} />
      <ErrorNotice error={start.error} />
      <div className="row">
        <Button type="submit" variant="primary" icon={Play} disabled={start.isPending}>
          Start the study
        </Button>
        <ButtonLink href={`/models/datasets/${dataset}`} variant="quiet">
          Cancel
        </ButtonLink>
      </div>
    </Form>
  );
}
