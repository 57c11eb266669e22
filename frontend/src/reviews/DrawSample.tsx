import { useMutation } from "@tanstack/react-query";
import { Dices } from "lucide-react";
import { useState } from "react";
import { SiteSelect } from "../account/SiteSelect";
import { answer, api, queryClient, type Schemas } from "../api/client";
import { t } from "../i18n";
import { AssaySelect } from "../slides/AssaySelect";
import { Button } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { ErrorNotice, Form, Input, Select } from "../ui/Form";
import { useExpertSites } from "./queries";

const USUAL_SIZES = { cells: 50, slides: 10 };

export function DrawSample({ onClose }: { onClose: () => void }) {
  const sites = useExpertSites();
  const [subject, setSubject] = useState<keyof typeof USUAL_SIZES>("cells");
  const draw = useMutation({
    mutationFn: async (value: (name: string) => string) => {
      const assay = value("assay") as Schemas["NewCellSampleRequest"]["assay"];
      const body = { site: value("site"), assay, size: Number(value("size")) };
      if (subject === "cells") await answer(api.POST("/api/v1/samples/", { body }));
      else await answer(api.POST("/api/v1/rechecks/", { body }));
    },
    onSuccess: () => queryClient.invalidateQueries({ queryKey: ["samples"] }).then(onClose),
  });
  return (
    <Dialog title={t("Draw a sample")} onClose={onClose}>
      <Form onSubmit={draw.mutate}>
        <Select
          label={t("Of")}
          value={subject}
          onChange={(event) => setSubject(event.target.value as typeof subject)}
        >
          <option value="cells">{t("Cells, from findings and labels")}</option>
          <option value="slides">{t("Slides with a signed report")}</option>
        </Select>
        <div className="row">
          <SiteSelect sites={sites} simulated={false} />
          <AssaySelect />
        </div>
        <Input
          key={subject}
          label={t("How many")}
          hint={t("The share of positives is random, and stays hidden until you have read them.")}
          name="size"
          type="number"
          min={1}
          max={500}
          defaultValue={USUAL_SIZES[subject]}
          required
        />
        <ErrorNotice error={draw.error} />
        <div>
          <Button type="submit" variant="primary" icon={Dices} disabled={draw.isPending}>
            {t("Draw")}
          </Button>
        </div>
      </Form>
    </Dialog>
  );
}
