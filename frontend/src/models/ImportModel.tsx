import { useMutation } from "@tanstack/react-query";
import { Upload } from "lucide-react";
import { useRef } from "react";
import { useLocation } from "wouter";
import { answer, api } from "../api/client";
import { Button } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { ErrorNotice } from "../ui/Form";

export function ImportModel() {
  const picker = useRef<HTMLInputElement>(null);
  const [, navigate] = useLocation();
  const upload = useMutation({
    mutationFn: (file: File) =>
      answer(
        api.POST("/api/v1/models/", {
          headers: { "Content-Type": "application/octet-stream" },
          // The schema can call bytes only a string.
          body: "",
          bodySerializer: () => file,
        }),
      ),
  });
  return (
    <>
      <Button icon={Upload} disabled={upload.isPending} onClick={() => picker.current?.click()}>
        {upload.isPending ? "Importing…" : "Import a model"}
      </Button>
      <input
        ref={picker}
        type="file"
        hidden
        onChange={({ target }) => {
          const file = target.files?.[0];
          if (file) upload.mutate(file, { onSuccess: ({ id }) => navigate(`/models/${id}`) });
          // Emptied, so that choosing the same file again is noticed.
          target.value = "";
        }}
      />
      {upload.error && (
        <Dialog title={`${upload.variables.name} was not added`} onClose={upload.reset}>
          <ErrorNotice error={upload.error} />
        </Dialog>
      )}
    </>
  );
}
