import { useMutation, useQuery } from "@tanstack/react-query";
import { Building2, Upload } from "lucide-react";
import { useEffect, useState } from "react";
import { v4 as randomUuid, v5 as uuidFrom } from "uuid";
import { useLocation } from "wouter";
import { useMe } from "../account/me";
import { SiteSelect } from "../account/SiteSelect";
import { answer, api, queryClient, type Schemas } from "../api/client";
import { AssaySelect } from "../slides/AssaySelect";
import { assaysQuery, slideQuery } from "../slides/queries";
import { Button, ButtonLink } from "../ui/Button";
import { ErrorNotice, Form, Input } from "../ui/Form";
import { Page } from "../ui/Page";
import { Placeholder, Unloaded } from "../ui/Placeholder";
import { FileChoice, fileOptions } from "./FileChoice";
import type { ChosenFile } from "./selection";
import { startUpload } from "./uploads";

export function NewSlide() {
  const { sites } = useMe();
  const assays = useQuery(assaysQuery);
  const [, navigate] = useLocation();
  const [formId] = useState(() => randomUuid());
  const [chosen, setChosen] = useState<ChosenFile[]>([]);
  useEffect(() => {
    // The viewer comes next, and the link is idle while the form is being filled in.
    void import("../viewer/Stage");
  }, []);

  const create = useMutation({
    mutationFn: async (value: (name: string) => string) => {
      if (!chosen.length) throw new Error("Choose the slide’s images first.");
      const request = { formId, chosen, ...fileOptions(value) };
      const details = {
        site: value("site"),
        assay: value("assay") as Schemas["AssayEnum"],
        accession_number: value("accession").trim(),
      };
      const id = uuidFrom(JSON.stringify(details), formId);
      const slide = await answer(api.POST("/api/v1/slides/", { body: { id, ...details } }));
      await startUpload({ ...request, slideId: id });
      // Its page can then show the upload even if the link drops now.
      queryClient.setQueryData(slideQuery(id).queryKey, { ...slide, state: "uploading" });
      return id;
    },
  });

  const [onlySite, secondSite] = sites;
  if (!onlySite) {
    return (
      <Placeholder icon={Building2} title="You belong to no site">
        A slide belongs to a site. Ask an admin to give you a role at yours.
      </Placeholder>
    );
  }
  if (!assays.data) return <Unloaded what="the form" query={assays} />;
  return (
    <Page title="New slide" width="narrow">
      <div className="card padded">
        <Form
          onSubmit={(value) =>
            create.mutate(value, {
              onSuccess: (id) => navigate(`/slides/${id}`, { replace: true }),
            })
          }
        >
          <div className="row">
            <Input
              label="Accession number"
              name="accession"
              hint="Never a patient’s name."
              maxLength={100}
              autoComplete="off"
              autoFocus
              required
            />
            <AssaySelect />
            {secondSite ? (
              <SiteSelect sites={sites} simulated={false} />
            ) : (
              <input type="hidden" name="site" value={onlySite.id} />
            )}
          </div>
          <FileChoice chosen={chosen} setChosen={setChosen} />
          <ErrorNotice error={create.error} />
          <div className="row">
            <Button type="submit" variant="primary" icon={Upload} disabled={create.isPending}>
              {create.isPending ? "Checking the files…" : "Upload and analyse"}
            </Button>
            <ButtonLink href="/slides" variant="quiet">
              Cancel
            </ButtonLink>
          </div>
        </Form>
      </div>
    </Page>
  );
}
