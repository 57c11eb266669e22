import { useMutation, useQuery } from "@tanstack/react-query";
import { MapPin } from "lucide-react";
import { useState } from "react";
import { useManagedSites } from "../account/me";
import { answer, api } from "../api/client";
import { SIMULATED } from "../slides/states";
import { Button } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { ErrorNotice, Form } from "../ui/Form";
import { Notice } from "../ui/Status";
import { PickList } from "./PickList";
import { fitQuery, microscopesQuery, type Model, refreshModels } from "./queries";

export function Deploy({ model, onClose }: { model: Model; onClose: () => void }) {
  const managedSites = useManagedSites();
  const fits = useQuery(fitQuery(model.id));
  const known = useQuery(microscopesQuery).data ?? [];
  const [microscopes, setMicroscopes] = useState<string[]>([]);
  const [sites, setSites] = useState<string[]>([]);
  const deploy = useMutation({
    mutationFn: async () => {
      const [params, body] = [{ path: { id: model.id } }, { microscopes, sites }];
      await answer(api.POST("/api/v1/models/{id}/deploy/", { params, body }));
      await refreshModels();
    },
    onSuccess: onClose,
  });
  const choices = known.flatMap(({ id, name, site_name: site }) => {
    const fit = fits.data?.find(({ microscope }) => microscope === id);
    const hint = [site, fit?.refusal, fit?.note].filter(Boolean).join(" · ");
    return fit ? [{ id, name, hint, isRefused: Boolean(fit.refusal) }] : [];
  });
  return (
    <Dialog title={`Deploy ${model.title}`} onClose={onClose}>
      <Form onSubmit={() => deploy.mutate()}>
        {choices.length > 0 && (
          <PickList
            title="Microscopes"
            choices={choices}
            chosen={microscopes}
            onChange={setMicroscopes}
          />
        )}
        <PickList title="Sites" choices={managedSites} chosen={sites} onChange={setSites} />
        <p className="muted">
          A site’s model analyses its uploads
          {model.pattern && ", except colour photographs,"} and runs on any microscope there that
          has none of its own. A slide keeps its result until someone analyses it again.
        </p>
        {model.simulated && (
          <Notice {...SIMULATED} title="Trained on simulated data">
            Nothing is known of it on real slides. Uploaded photographs of real slides keep the
            model that they have.
          </Notice>
        )}
        <ErrorNotice error={deploy.error ?? fits.error} />
        <div>
          <Button
            type="submit"
            variant="primary"
            icon={MapPin}
            disabled={deploy.isPending || microscopes.length + sites.length === 0}
          >
            Deploy
          </Button>
        </div>
      </Form>
    </Dialog>
  );
}
