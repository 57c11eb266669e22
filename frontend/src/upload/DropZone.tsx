import { fromEvent } from "file-selector";
import { Camera, FolderOpen, ImagePlus, Upload } from "lucide-react";
import { type SyntheticEvent, useEffect, useEffectEvent, useRef, useState } from "react";
import { t } from "../i18n";
import { Button } from "../ui/Button";
import { ErrorNotice } from "../ui/Form";
import styles from "./DropZone.module.css";
import type { ChosenFile } from "./selection";

interface Props {
  onFiles: (files: ChosenFile[]) => void;
  onPhoto: (photo: File) => Promise<void>;
}

/** Takes files and folders from its pickers or the camera, or dropped anywhere in the window. */
export function DropZone({ onFiles, onPhoto }: Props) {
  const camera = useRef<HTMLInputElement>(null);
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
      setError(new Error(`${t("Those files could not be read.")} ${(cause as Error).message}`));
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
        <Upload className={`${styles.emblem} wide-only`} />
        <strong className="wide-only">{t("Drop images or a folder here")}</strong>
        <div className={styles.pickers}>
          <span className={styles.camera}>
            <Button icon={Camera} onClick={() => camera.current?.click()}>
              {t("Take a photo")}
            </Button>
          </span>
          <Button icon={ImagePlus} onClick={() => filePicker.current?.click()}>
            {t("Choose files")}
          </Button>
          <Button icon={FolderOpen} onClick={() => folderPicker.current?.click()}>
            {t("Choose a folder")}
          </Button>
        </div>
        <small>
          {t(
            "JPEG, PNG, TIFF, HEIC, BMP, MAT, NPZ or HDF5, with labels.csv, frames.csv and setup.toml if you have them",
          )}
        </small>
        <input
          ref={camera}
          type="file"
          hidden
          accept="image/*"
          capture="environment"
          onChange={({ currentTarget: input }) => {
            for (const photo of input.files ?? []) onPhoto(photo).catch(setError);
            input.value = "";
          }}
        />
        <input ref={filePicker} {...picker} multiple />
        <input ref={folderPicker} {...picker} {...{ webkitdirectory: "" }} />
      </div>
      <ErrorNotice error={error} />
    </>
  );
}
