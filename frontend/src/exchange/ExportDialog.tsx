import { useMutation, useQuery } from "@tanstack/react-query";
import { Download } from "lucide-react";
import { useState } from "react";
import { answer, api } from "../api/client";
import { t } from "../i18n";
import { fieldsQuery, type Slide } from "../slides/queries";
import { Button, DownloadLink } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { Checkbox, ErrorNotice, Form, Select } from "../ui/Form";
import { LABEL_FORMATS, type LabelFormat } from "./formats";

export function ExportDialog({ slide, onClose }: { slide: Slide; onClose: () => void }) {
  return (
    <Dialog title={t("Export {{slide}}", { slide: slide.accession_number })} onClose={onClose}>
      <LabelExport slide={slide} />
      <CaptureExport slide={slide} />
    </Dialog>
  );
}

function LabelExport({ slide }: { slide: Slide }) {
  // Fetched rather than linked, so that a refusal is shown instead of saved as the file.
  const download = useMutation({
    mutationFn: async (value: (name: string) => string) => {
      const query = { to: value("to") as LabelFormat, complete_only: Boolean(value("complete")) };
      const request = api.GET("/api/v1/slides/{id}/export-labels/", {
        params: { path: { id: slide.id }, query },
        parseAs: "blob",
      });
      const link = document.createElement("a");
      link.href = URL.createObjectURL(await answer(request));
      const disposition = (await request).response.headers.get("Content-Disposition") ?? "";
      link.download = decodeURIComponent(/([^"']+)"?$/.exec(disposition)?.[1] ?? "labels");
      link.click();
      URL.revokeObjectURL(link.href);
    },
  });
  return (
    <Form onSubmit={download.mutate}>
      <Select label={t("Labels as")} name="to" hint={t("Only labels.csv keeps species and stage.")}>
        {Object.entries(LABEL_FORMATS).map(([format, title]) => (
          <option key={format} value={format}>
            {title}
          </option>
        ))}
      </Select>
      <Checkbox
        name="complete"
        defaultChecked
        label={t("Only fully labelled fields")}
        hint={t("Training takes whatever a file leaves unlabelled for background.")}
      />
      <ErrorNotice error={download.error} />
      <div>
        <Button type="submit" variant="primary" icon={Download} disabled={download.isPending}>
          {t("Download labels")}
        </Button>
      </div>
    </Form>
  );
}

function CaptureExport({ slide }: { slide: Slide }) {
  const stored = useQuery(fieldsQuery(slide.id)).data?.filter(({ capture }) => capture) ?? [];
  const [chosen, setChosen] = useState<string>();
  const id = chosen ?? stored[0]?.id;
  if (!id) return null;
  return (
    <div className="stack tight">
      <Select
        label={t("Capture of")}
        hint={t("Its upright pixels, optics and lights. A photo's location is left out.")}
        value={id}
        onChange={(event) => setChosen(event.target.value)}
      >
        {stored.map((field) => (
          <option key={field.id} value={field.id}>
            {field.name}
          </option>
        ))}
      </Select>
      <div className="row">
        <DownloadLink href={`/api/v1/fields/${id}/export/?to=ome-tiff`}>OME-TIFF</DownloadLink>
        <DownloadLink href={`/api/v1/fields/${id}/export/?to=ome-zarr`}>OME-Zarr</DownloadLink>
      </div>
    </div>
  );
}
