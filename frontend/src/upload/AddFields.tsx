import { useMutation, useQuery } from "@tanstack/react-query";
import { Upload } from "lucide-react";
import { useState } from "react";
import { v4 as randomUuid } from "uuid";
import { useMe } from "../account/me";
import { queryClient } from "../api/client";
import { t } from "../i18n";
import { sessionsQuery, type Slide } from "../slides/queries";
import { Button } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { ErrorNotice, Form } from "../ui/Form";
import { count } from "../ui/format";
import { FileChoice, fileOptions } from "./FileChoice";
import { type ChosenFile, isSideFile } from "./selection";
import { fileSha256 } from "./transfer";
import { startUpload } from "./uploads";
import { useChoice } from "./useChoice";

export function AddFields({ slide, onClose }: { slide: Slide; onClose: () => void }) {
  const userId = useMe().id;
  const [additionId] = useState(() => randomUuid());
  const choice = useChoice();
  const { chosen } = choice;

  // After a cut-off upload people choose the whole folder again, which would count fields twice.
  const held = useQuery({
    queryKey: [
      "held files",
      additionId,
      chosen.map(({ path, file }) => [path, file.size, file.lastModified]),
    ],
    queryFn: () => alreadyHeld(slide.id, chosen),
    enabled: chosen.length > 0,
    // Without a link the files are sent anyway, and a repeated field is counted once.
    retry: false,
    gcTime: 0,
  });
  const fresh = chosen.filter(({ path }) => !held.data?.has(path));

  const add = useMutation({
    mutationFn: async (value: (name: string) => string) => {
      const wanted = value("skipHeld") ? fresh : chosen;
      if (wanted.every(({ path }) => isSideFile(path))) {
        throw new Error(t("Choose images that this slide does not have yet."));
      }
      const to = { id: slide.id, accession_number: slide.accession_number, additionId };
      await startUpload({ userId, to, chosen: wanted, ...fileOptions(value) });
      choice.remove(chosen);
    },
    onSuccess: onClose,
  });
  const checking = held.isLoading || add.isPending;
  return (
    <Dialog
      title={t("Add fields to {{slide}}", { slide: slide.accession_number })}
      onClose={onClose}
    >
      <Form onSubmit={add.mutate}>
        <FileChoice choice={choice} assay={slide.assay} />
        {fresh.length < chosen.length && (
          <label>
            <input type="checkbox" name="skipHeld" defaultChecked />{" "}
            {t("Skip {{files}} that this slide already has", {
              files: count(chosen.length - fresh.length, "file"),
            })}
          </label>
        )}
        <ErrorNotice error={add.error} />
        <div>
          <Button type="submit" variant="primary" icon={Upload} disabled={checking}>
            {checking ? t("Checking the files…") : t("Upload and analyse")}
          </Button>
        </div>
      </Form>
    </Dialog>
  );
}

/** Only content tells: a camera gives each run's uncompressed files the same names and sizes. */
async function alreadyHeld(slideId: string, chosen: ChosenFile[]): Promise<Set<string>> {
  const arrived = (await queryClient.query(sessionsQuery(slideId)))
    .flatMap((session) => session.files)
    .filter(({ state, name }) => (state === "stored" || state === "received") && !isSideFile(name));
  const names = new Set(arrived.map(({ name }) => name));
  const contents = new Set(arrived.map(({ name, sha256 }) => `${sha256} ${name}`));
  const held = new Set<string>();
  for (const { path, file } of chosen) {
    if (names.has(path) && contents.has(`${await fileSha256(file)} ${path}`)) held.add(path);
  }
  return held;
}
