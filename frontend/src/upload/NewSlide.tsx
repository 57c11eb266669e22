import { useMutation, useQuery } from "@tanstack/react-query";
import { Building2, Upload } from "lucide-react";
import { useEffect, useState } from "react";
import { useLocation } from "wouter";
import { useMe } from "../account/me";
import { obviousSite, SiteSelect } from "../account/SiteSelect";
import type { Schemas } from "../api/client";
import { t } from "../i18n";
import { AssaySelect } from "../slides/AssaySelect";
import { assaysQuery } from "../slides/queries";
import { Button, ButtonLink } from "../ui/Button";
import { ErrorNotice, Form, Input } from "../ui/Form";
import { Page } from "../ui/Page";
import { Placeholder, Unloaded } from "../ui/Placeholder";
import { AccessionInput, NumberInUse } from "./AccessionInput";
import { FileChoice, fileOptions } from "./FileChoice";
import { cleanAccessionNumber } from "./scanner";
import { startUpload } from "./uploads";
import { remember, remembered, useChoice } from "./useChoice";

function useRemembered(name: string, initial = "") {
  const [value, setValue] = useState(remembered(name) ?? initial);
  useEffect(() => remember(name, value), [name, value]);
  return [value, setValue] as const;
}

export function NewSlide() {
  const { id: userId, sites } = useMe();
  const assays = useQuery(assaysQuery);
  const [, navigate] = useLocation();
  const choice = useChoice();
  const [number, setNumber] = useRemembered("accession");
  const [patient, setPatient] = useRemembered("patient");
  const [assay, setAssay] = useRemembered("assay");
  const [site, setSite] = useRemembered("site", obviousSite(sites, false)?.id);
  useEffect(() => {
    // The viewer comes next, and the link is idle while the form is being filled in.
    import("../viewer/Stage").catch(() => undefined);
  }, []);

  const create = useMutation({
    mutationFn: async (value: (name: string) => string) => {
      const { chosen } = choice;
      const to = {
        site,
        assay: value("assay") as Schemas["AssayEnum"],
        accession_number: cleanAccessionNumber(number),
        patient_code: patient.trim(),
      };
      if (!to.accession_number) throw new Error(t("Enter the accession number first."));
      if (!chosen.length) throw new Error(t("Choose the slide’s images first."));
      const slideId = await startUpload({ userId, to, chosen, ...fileOptions(value) });
      choice.remove(chosen);
      return slideId;
    },
  });

  if (!sites.length) {
    return (
      <Placeholder icon={Building2} title={t("You belong to no site")}>
        {t("A slide belongs to a site. Ask an admin to give you a role at yours.")}
      </Placeholder>
    );
  }
  if (!assays.data) return <Unloaded what={t("the form")} query={assays} />;
  const chosenAssay = assay || (assays.data[0]?.name ?? "");
  return (
    <Page title={t("New slide")} width="narrow">
      <div className="card padded">
        <Form
          onSubmit={(value) =>
            create.mutate(value, {
              onSuccess: (id) => navigate(`/slides/${id}`, { replace: true }),
            })
          }
        >
          <div className="row">
            <AccessionInput value={number} onChange={setNumber} />
            <AssaySelect value={chosenAssay} onChange={(event) => setAssay(event.target.value)} />
            {sites.length > 1 && (
              <SiteSelect sites={sites} simulated={false} value={site} onChange={setSite} />
            )}
          </div>
          <NumberInUse typed={number} site={site} />
          <FileChoice choice={choice} assay={chosenAssay} />
          <Input
            label={t("Patient code (optional)")}
            value={patient}
            onChange={(event) => setPatient(event.target.value)}
            maxLength={100}
            autoComplete="off"
          />
          <ErrorNotice error={create.error} />
          <div className="row">
            <Button type="submit" variant="primary" icon={Upload} disabled={create.isPending}>
              {create.isPending ? t("Checking the files…") : t("Upload and analyse")}
            </Button>
            <ButtonLink href="/slides" variant="quiet">
              {t("Cancel")}
            </ButtonLink>
          </div>
        </Form>
      </div>
    </Page>
  );
}
