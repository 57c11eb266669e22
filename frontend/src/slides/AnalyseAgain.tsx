import { useMutation, useQuery } from "@tanstack/react-query";
import { RotateCw } from "lucide-react";
import { useManagedSites } from "../account/me";
import { answer, api } from "../api/client";
import { t } from "../i18n";
import { modelsQuery } from "../models/queries";
import { Button } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { ErrorNotice, Form, Select } from "../ui/Form";
import { formatTime } from "../ui/format";
import { refreshSlide, type Slide } from "./queries";

export function AnalyseAgain({ slide, onClose }: { slide: Slide; onClose: () => void }) {
  const mayChoose = useManagedSites().some(({ id }) => id === slide.site);
  const models = useQuery({ ...modelsQuery, enabled: mayChoose });
  const analyse = useMutation({
    mutationFn: (value: (name: string) => string) =>
      answer(
        api.POST("/api/v1/slides/{id}/analyse/", {
          params: { path: { id: slide.id } },
          body: { model: value("model") || undefined },
        }),
      ),
    onSuccess: () => {
      refreshSlide(slide.id);
      onClose();
    },
  });
  return (
    <Dialog
      title={t("Analyse {{slide}} again", { slide: slide.accession_number })}
      onClose={onClose}
    >
      <Form onSubmit={analyse.mutate}>
        <Select
          label={t("Model")}
          name="model"
          hint={mayChoose ? undefined : t("A model manager can choose another.")}
        >
          <option value="">
            {t("The one deployed now at {{site}}", { site: slide.site_name })}
          </option>
          {mayChoose &&
            models.data
              ?.filter(({ assay }) => assay === slide.assay)
              .map(({ id, title, simulated, created_at }) => (
                <option key={id} value={id}>
                  {title} ({simulated && `${t("simulated data")}, `}
                  {formatTime(created_at)})
                </option>
              ))}
        </Select>
        <p className="muted">
          {t(
            "Its findings take the place of those shown. Earlier analyses are kept, and labels are never touched.",
          )}
        </p>
        <ErrorNotice error={analyse.error ?? models.error} />
        <div>
          <Button type="submit" variant="primary" icon={RotateCw} disabled={analyse.isPending}>
            {t("Analyse")}
          </Button>
        </div>
      </Form>
    </Dialog>
  );
}
