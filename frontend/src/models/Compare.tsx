import { useMutation } from "@tanstack/react-query";
import { Scale } from "lucide-react";
import { useLocation } from "wouter";
import { answer, api } from "../api/client";
import { Button } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { ErrorNotice, Form } from "../ui/Form";
import { DatasetSelect, ModelSelect } from "./Choices";
import type { Model } from "./queries";

export function Compare({ model, onClose }: { model: Model; onClose: () => void }) {
  const [, navigate] = useLocation();
  const compare = useMutation({
    mutationFn: (value: (name: string) => string) => {
      const body = {
        model: model.id,
        baseline: value("baseline"),
        dataset: value("dataset") || null,
      };
      return answer(api.POST("/api/v1/evaluations/", { body }));
    },
    onSuccess: ({ id }) => navigate(`/models/comparisons/${id}`),
  });
  return (
    <Dialog title={`Compare ${model.title}`} onClose={onClose}>
      <Form onSubmit={compare.mutate}>
        <ModelSelect label="With" name="baseline" assay={model.assay} except={model.id} required />
        <DatasetSelect
          assay={model.assay}
          hint="Both are scored on those of its test slides that neither has learned from."
        />
        <ErrorNotice error={compare.error} />
        <div>
          <Button type="submit" variant="primary" icon={Scale} disabled={compare.isPending}>
            Compare
          </Button>
        </div>
      </Form>
    </Dialog>
  );
}
