import { useMutation, useQuery } from "@tanstack/react-query";
import { Play } from "lucide-react";
import { useState } from "react";
import { useLocation } from "wouter";
import { answer, api, type Schemas } from "../api/client";
import { instrumentQuery, microscopesQuery } from "../microscopes/queries";
import type { Model } from "../models/queries";
import { Button, ButtonLink } from "../ui/Button";
import { ErrorNotice, Form, Input, Select } from "../ui/Form";
import { readSettings, type Setting, settingsOf } from "./settings";
import { SettingsInputs } from "./SettingsInputs";

/** Training for an assay that needs no labels, only the optics of a microscope. */
export function SimulatorForm({ assay, start }: { assay: Schemas["Assay"]; start?: Model }) {
  const [, navigate] = useLocation();
  const [chosen, setChosen] = useState("");
  const microscopes = useQuery(microscopesQuery).data?.filter((each) => each.last_contact_at) ?? [];
  const instrument = useQuery({ ...instrumentQuery(chosen), enabled: Boolean(chosen) });
  const optics: Record<string, unknown> = { ...instrument.data?.optics };
  const settings = settingsOf(assay.settings_schema);
  const filled = settings.map((each) => ({
    ...each,
    default: (optics[each.name] as Setting["default"]) ?? each.default,
  }));
  const train = useMutation({
    mutationFn: async (value: (name: string) => string) => {
      const body = {
        assay: assay.name as Schemas["AssayEnum"],
        title: value("title"),
        settings: readSettings(settings, value),
        start_from: start?.id,
      };
      return answer(api.POST("/api/v1/trainings/", { body }));
    },
    onSuccess: ({ id }) => navigate(`/models/runs/${id}`, { replace: true }),
  });
  return (
    <Form onSubmit={train.mutate}>
      <Select
        label="Microscope"
        hint="Its optics fill in the settings. No images or labels are needed."
        value={chosen}
        onChange={({ target }) => setChosen(target.value)}
      >
        <option value="">None: type the optics</option>
        {microscopes.map(({ id, name }) => (
          <option key={id} value={id}>
            {name}
          </option>
        ))}
      </Select>
      <Input
        label="Name"
        name="title"
        hint="Of the model. Users at every site can read it."
        maxLength={120}
        autoComplete="off"
        required
      />
      <SettingsInputs key={JSON.stringify(optics)} settings={filled} shown={assay.asked_optics} />
      <ErrorNotice error={train.error ?? instrument.error} />
      <div className="row">
        <Button type="submit" variant="primary" icon={Play} disabled={train.isPending}>
          {start ? "Fine-tune" : "Train"}
        </Button>
        <ButtonLink href="/models" variant="quiet">
          Cancel
        </ButtonLink>
      </div>
    </Form>
  );
}
