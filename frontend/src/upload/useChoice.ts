import { useEffect, useState } from "react";
import { v4 as randomUuid } from "uuid";
import { dropPhotos, keepPhoto, keptPhotos } from "./outbox";
import { addFiles, type ChosenFile } from "./selection";

/**
 * A form's text, kept with this entry of the browser's history. A reload finds it again, and the
 * next patient's form starts empty.
 */
export function remembered(name: string): string | undefined {
  return (history.state as Record<string, string> | null)?.[name];
}

export function remember(name: string, value: string): void {
  history.replaceState({ ...(history.state as object | null), [name]: value }, "");
}

const asChosen = (file: File) => ({ path: file.name, file });

/** The files chosen in an upload form. Photos from the camera outlast a reload of its page. */
export function useChoice() {
  const [formId] = useState(() => remembered("formId") ?? randomUuid());
  const [chosen, setChosen] = useState<ChosenFile[]>([]);
  const add = (more: ChosenFile[]) => setChosen((held) => addFiles(held, more));
  useEffect(() => {
    remember("formId", formId);
    void keptPhotos(formId).then((photos) =>
      setChosen((held) => addFiles(held, photos.map(asChosen))),
    );
  }, [formId]);

  return {
    chosen,
    add,
    addPhoto: async (taken: File) => {
      // A phone calls every photo "image.jpg".
      const name = taken.name.replace(/(\.[^.]*)?$/, `-${Date.now()}$1`);
      const photo = new File([taken], name, { type: taken.type });
      add([asChosen(photo)]);
      await keepPhoto(formId, photo);
    },
    remove: (unwanted: ChosenFile[]) => {
      const gone = new Set(unwanted);
      setChosen((held) => held.filter((entry) => !gone.has(entry)));
      void dropPhotos(unwanted.map(({ file }) => file));
    },
  };
}

export type Choice = ReturnType<typeof useChoice>;
