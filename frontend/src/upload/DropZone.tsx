import { fromEvent } from "file-selector";
import { FolderOpen, ImagePlus, Upload } from "lucide-react";
import { type SyntheticEvent, useEffect, useEffectEvent, useRef, useState } from "react";
import { Button } from "../ui/Button";
import { ErrorNotice } from "../ui/Form";
import styles from "./DropZone.module.css";
import type { ChosenFile } from "./selection";

interface Props {
  onFiles: (files: ChosenFile[]) => void;
}

/** Takes files and folders from its pickers, or dropped anywhere in the window. */
export function DropZone({ onFiles }: Props) {
  const filePicker = useRef<HTMLInputElement>(null);
  const folderPicker = useRef<HTMLInputElement>(null);
  const [dragging, setDragging] = useState(false);
  const [error, setError] = useState<Error | null>(null);

  async function take(event: Event | SyntheticEvent) {
    setError(null);
    try {
      const files = (await fromEvent(event)) as (File & { relativePath: string })[];
      onFiles(files.map((file) => ({ path: file.relativePath.replace(/^\.?\//, ""), file })));
    } catch (cause) {
      setError(new Error(`Those files could not be read: ${(cause as Error).message}`));
    }
  }

  const onDrag = useEffectEvent((event: DragEvent) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    setDragging(event.type === "dragover");
    if (event.type === "drop") void take(event);
  });
  useEffect(() => {
    const listening = new AbortController();
    for (const type of ["dragover", "dragleave", "drop"] as const) {
      window.addEventListener(type, (event) => onDrag(event), { signal: listening.signal });
    }
    return () => listening.abort();
  }, []);

  const picker = {
    type: "file",
    hidden: true,
    onChange: (event: SyntheticEvent<HTMLInputElement>) => {
      const input = event.currentTarget;
      // Emptied, so that choosing the same files again is noticed.
      void take(event).then(() => (input.value = ""));
    },
  };
  return (
    <>
      <div className={styles.zone} data-dragging={dragging}>
        <Upload className={styles.emblem} />
        <strong>Drop images or a folder here</strong>
        <div className={styles.pickers}>
          <Button icon={ImagePlus} onClick={() => filePicker.current?.click()}>
            Choose files
          </Button>
          <Button icon={FolderOpen} onClick={() => folderPicker.current?.click()}>
            Choose a folder
          </Button>
        </div>
        <small>
          JPEG, PNG, TIFF, HEIC, BMP, MAT, NPZ or HDF5, with labels.csv, frames.csv and setup.toml
          if you have them
        </small>
        <input ref={filePicker} {...picker} multiple />
        <input ref={folderPicker} {...picker} {...{ webkitdirectory: "" }} />
      </div>
      <ErrorNotice error={error} />
    </>
  );
}
