import { useMutation, useQuery } from "@tanstack/react-query";
import { Upload } from "lucide-react";
import { useState } from "react";
import { v4 as randomUuid } from "uuid";
import { sessionsQuery, type Slide } from "../slides/queries";
import { Button } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { ErrorNotice, Form } from "../ui/Form";
import { count } from "../ui/format";
import { FileChoice, fileOptions } from "./FileChoice";
import { type ChosenFile, isSideFile } from "./selection";
import { startUpload } from "./uploads";

export function AddFields({ slide, onClose }: { slide: Slide; onClose: () => void }) {
  const [formId] = useState(() => randomUuid());
  const [chosen, setChosen] = useState<ChosenFile[]>([]);

  // After a cut-off upload people choose the whole folder again, which would count fields twice.
  const held = new Set(
    useQuery(sessionsQuery(slide.id))
      .data?.flatMap((session) => session.files)
      .filter(
        ({ state, name }) => (state === "stored" || state === "received") && !isSideFile(name),
      )
      .map((file) => `${file.size_bytes} ${file.name}`),
  );
  const fresh = chosen.filter(({ path, file }) => !held.has(`${file.size} ${path}`));

  const add = useMutation({
    mutationFn: (value: (name: string) => string) => {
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
  return (
    <Dialog title={`Add fields to ${slide.accession_number}`} onClose={onClose}>
      <Form onSubmit={add.mutate}>
        <FileChoice chosen={chosen} setChosen={setChosen} />
        {fresh.length < chosen.length && (
          <label>
            <input type="checkbox" name="skipHeld" defaultChecked /> Skip{" "}
            {count(chosen.length - fresh.length, "file")} that this slide already has, by name and
            size
          </label>
        )}
        <ErrorNotice error={add.error} />
        <div>
          <Button type="submit" variant="primary" icon={Upload} disabled={add.isPending}>
            {add.isPending ? "Checking the files…" : "Upload and analyse"}
          </Button>
        </div>
      </Form>
    </Dialog>
  );
}
