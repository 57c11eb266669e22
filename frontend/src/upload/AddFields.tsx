import { useMutation, useQuery } from "@tanstack/react-query";
import { Upload } from "lucide-react";
import { useState } from "react";
import { v4 as randomUuid } from "uuid";
import { queryClient } from "../api/client";
import { sessionsQuery, type Slide } from "../slides/queries";
import { Button } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { ErrorNotice, Form } from "../ui/Form";
import { count } from "../ui/format";
import { FileChoice, fileOptions } from "./FileChoice";
import { type ChosenFile, isSideFile } from "./selection";
import { fileSha256 } from "./transfer";
import { startUpload } from "./uploads";

export function AddFields({ slide, onClose }: { slide: Slide; onClose: () => void }) {
  const [formId] = useState(() => randomUuid());
  const [chosen, setChosen] = useState<ChosenFile[]>([]);

  // After a cut-off upload people choose the whole folder again, which would count fields twice.
  const held = useQuery({
    queryKey: [
      "held files",
      formId,
      chosen.map(({ path, file }) => [path, file.size, file.lastModified]),
    ],
    queryFn: () => alreadyHeld(slide.id, chosen),
    enabled: chosen.length > 0,
    gcTime: 0,
  });
  const fresh = chosen.filter(({ path }) => !held.data?.has(path));

  const add = useMutation({
    mutationFn: (value: (name: string) => string) => {
      if (held.error) throw held.error;
      const wanted = value("skipHeld") ? fresh : chosen;
      if (wanted.every(({ path }) => isSideFile(path))) {
        throw new Error("Choose images that this slide does not have yet.");
      }
      return startUpload({
        formId,
        slideId: slide.id,
        chosen: wanted,
        ...fileOptions(value),
      });
    },
    onSuccess: onClose,
  });
  const checking = held.isLoading || add.isPending;
  return (
    <Dialog title={`Add fields to ${slide.accession_number}`} onClose={onClose}>
      <Form onSubmit={add.mutate}>
        <FileChoice chosen={chosen} setChosen={setChosen} />
        {fresh.length < chosen.length && (
          <label>
            <input type="checkbox" name="skipHeld" defaultChecked /> Skip{" "}
            {count(chosen.length - fresh.length, "file")} that this slide already has
          </label>
        )}
        <ErrorNotice error={add.error} />
        <div>
          <Button type="submit" variant="primary" icon={Upload} disabled={checking}>
            {checking ? "Checking the files…" : "Upload and analyse"}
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
