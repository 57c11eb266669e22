import { keepPreviousData, skipToken, useMutation, useQuery } from "@tanstack/react-query";
import { Check, FileUp } from "lucide-react";
import { useState } from "react";
import { answer, api, queryClient, type Schemas } from "../api/client";
import { t } from "../i18n";
import { fieldsQuery, type Slide } from "../slides/queries";
import { Button } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { Checkbox, ErrorNotice, Input, Select } from "../ui/Form";
import { count } from "../ui/format";
import { Loading } from "../ui/Placeholder";
import { Notice } from "../ui/Status";
import styles from "./Exchange.module.css";
import { ImportPreview } from "./ImportPreview";

type Options = Pick<Schemas["LabelImportRequest"], "field" | "skip_unmatched" | "classes">;

function inBase64(file: File): Promise<Schemas["LabelFileRequest"]> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () =>
      resolve({ name: file.name, content: (reader.result as string).split(",")[1] ?? "" });
    reader.onerror = () => reject(new Error(t("{{name}} cannot be read.", { name: file.name })));
    reader.readAsDataURL(file);
  });
}

export function ImportDialog({ slide, onClose }: { slide: Slide; onClose: () => void }) {
  const fields = useQuery(fieldsQuery(slide.id)).data?.filter(({ capture }) => capture) ?? [];
  const [chosen, setChosen] = useState<{ at: number; files: File[] }>();
  const [options, setOptions] = useState<Options>({});
  const [isComplete, setComplete] = useState(true);

  async function send(preview: boolean) {
    const files = await Promise.all((chosen?.files ?? []).map(inBase64));
    const body = { slide: slide.id, files, preview, mark_complete: isComplete, ...options };
    return answer(api.POST("/api/v1/label-imports/", { body }));
  }
  const preview = useQuery({
    queryKey: ["label import", chosen?.at, options],
    queryFn: chosen?.files.length ? () => send(true) : skipToken,
    placeholderData: keepPreviousData,
    staleTime: Infinity,
    gcTime: 0,
  });
  const save = useMutation({
    mutationFn: () => send(false),
    onSuccess: () => void queryClient.invalidateQueries({ predicate: isNoPreview }),
  });
  const found = chosen?.files.length ? preview.data : undefined;

  if (save.data) {
    const labels = count(save.data.new_count, "label");
    return (
      <Dialog title={t("Import labels")} onClose={onClose}>
        <Notice tone="neutral" icon={Check} title={t("Imported {{labels}}.", { labels })} />
      </Dialog>
    );
  }
  return (
    <Dialog title={t("Import labels")} onClose={onClose}>
      <Input
        type="file"
        multiple
        className={styles.files}
        accept=".csv,.json,.geojson,.xml,.txt,.names,.yaml,.yml,.zip"
        label={t("Label files")}
        hint={t(
          "labels.csv, QuPath GeoJSON, COCO, Pascal VOC, YOLO or CVAT XML, or a zip of them.",
        )}
        onChange={(event) => {
          setChosen({ at: event.timeStamp, files: [...(event.target.files ?? [])] });
          setOptions({});
        }}
      />
      {preview.isLoading && <Loading what={t("the preview")} />}
      {(options.field ?? (found?.unmatched_count === 1 && found.field_count === 0)) && (
        <Select
          label={t("These labels belong to")}
          value={options.field ?? ""}
          onChange={(event) => setOptions({ ...options, field: event.target.value || undefined })}
        >
          <option value="">{t("Choose a field")}</option>
          {fields.map(({ id, name }) => (
            <option key={id} value={id}>
              {name}
            </option>
          ))}
        </Select>
      )}
      {found && (
        <>
          <ImportPreview
            found={found}
            example={fields.find(({ id }) => id === found.example_field)}
            classes={options.classes ?? {}}
            onMap={(classes) => setOptions({ ...options, classes })}
          />
          {found.unmatched_count > 0 && found.field_count > 0 && (
            <Checkbox
              label={t("Pass over the {{images}} that this slide lacks", {
                images: count(found.unmatched_count, "image"),
              })}
              checked={options.skip_unmatched ?? false}
              onChange={(event) => setOptions({ ...options, skip_unmatched: event.target.checked })}
            />
          )}
          <Checkbox
            label={t("Mark these fields as fully labelled for these classes")}
            hint={t("Untick it if some objects have no label.")}
            checked={isComplete}
            onChange={(event) => setComplete(event.target.checked)}
          />
        </>
      )}
      <ErrorNotice error={save.error ?? preview.error} />
      <div>
        <Button
          variant="primary"
          icon={FileUp}
          disabled={found?.problems.length !== 0 || preview.isFetching || save.isPending}
          onClick={() => save.mutate()}
        >
          {t("Import")}
        </Button>
      </div>
    </Dialog>
  );
}

function isNoPreview({ queryKey }: { queryKey: readonly unknown[] }): boolean {
  return queryKey[0] !== "label import";
}
