import { useMutation } from "@tanstack/react-query";
import { MapPin } from "lucide-react";
import { useManagedSites } from "../account/me";
import { SiteSelect } from "../account/SiteSelect";
import { answer, api, queryClient } from "../api/client";
import { SIMULATED } from "../slides/states";
import { Button } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { ErrorNotice, Form } from "../ui/Form";
import { Notice } from "../ui/Status";
import { deploymentsQuery, type Model } from "./queries";

export function Deploy({ model, onClose }: { model: Model; onClose: () => void }) {
  const sites = useManagedSites();
  const deploy = useMutation({
    mutationFn: async (value: (name: string) => string) => {
      const body = { model: model.id, site: value("site") };
      await answer(api.POST("/api/v1/deployments/", { body }));
      await queryClient.invalidateQueries(deploymentsQuery);
    },
    onSuccess: onClose,
  });
  return (
    <Dialog title={`Deploy ${model.title}`} onClose={onClose}>
      <Form onSubmit={deploy.mutate}>
        <SiteSelect sites={sites} simulated={model.simulated} />
        <p className="muted">
          It will analyse the site’s new fields of this assay
          {model.pattern && ", except colour photographs, which keep their model"}. A slide keeps
          its result until someone analyses it again.
        </p>
        {model.simulated && (
          <Notice {...SIMULATED} title="Trained on simulated data">
            Nothing is known of it on real slides. Real photographs keep the model that they have.
          </Notice>
        )}
        <ErrorNotice error={deploy.error} />
        <div>
          <Button type="submit" variant="primary" icon={MapPin} disabled={deploy.isPending}>
            Deploy
          </Button>
        </div>
      </Form>
    </Dialog>
  );
}
