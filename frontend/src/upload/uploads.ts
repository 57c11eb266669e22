import { v5 as uuidFrom } from "uuid";
import { answer, api, queryClient } from "../api/client";
import { refreshSlide, sessionsQuery } from "../slides/queries";
import { createStore } from "../ui/store";
import { type ChosenFile, totalBytes } from "./selection";
import { fileSha256, transfer } from "./transfer";

export interface Upload {
  sessionId: string;
  slideId: string;
  files: ReadonlyMap<string, File>;
  totalBytes: number;
  sentBytes: number;
  linkUp: boolean;
  /** Why it stopped. It stays stopped until someone resumes it. */
  error?: Error;
  sending?: AbortController;
}

/** The uploads that this tab has not finished. They go on while the user opens other pages. */
export const uploads = createStore<Upload[]>([]);

window.addEventListener("beforeunload", (event) => {
  if (uploads.get().length) event.preventDefault();
});

/** A cut loses little of a small chunk, and a large upload needs fewer requests. */
function chunkBytes(uploadBytes: number): number {
  return uploadBytes < 200e6 ? 256 * 1024 : 2 * 1024 * 1024;
}

interface Request {
  /** Ids derive from this and the content, so sending one form twice makes nothing twice. */
  formId: string;
  slideId: string;
  chosen: ChosenFile[];
  pixelSizeUm: number | undefined;
  labelsComplete: boolean;
}

/** Resolves once the server has accepted the list of files. Their bytes follow. */
export async function startUpload(request: Request) {
  const { formId, slideId, chosen, pixelSizeUm, labelsComplete } = request;
  const declared = [];
  for (const { path, file } of chosen) {
    declared.push({ name: path, size_bytes: file.size, sha256: await fileSha256(file) });
  }
  const sessionId = uuidFrom(
    JSON.stringify([slideId, pixelSizeUm, labelsComplete, declared]),
    formId,
  );
  const body = {
    id: sessionId,
    slide: slideId,
    optics: { pixel_size_um: pixelSizeUm },
    labels_complete: labelsComplete,
    chunk_bytes: chunkBytes(totalBytes(chosen)),
    files: declared.map((file) => ({ ...file, id: uuidFrom(file.name, sessionId) })),
  };
  await answer(api.POST("/api/v1/sessions/", { body }));
  const upload = {
    sessionId,
    slideId,
    files: new Map(chosen.map(({ path, file }) => [path, file])),
    totalBytes: totalBytes(chosen),
    sentBytes: 0,
    linkUp: true,
  };
  uploads.set([...uploads.get(), upload]);
  refreshSlide(slideId);
  void sendUpload(upload);
}

export async function sendUpload({ sessionId, slideId, files }: Upload): Promise<void> {
  const change = (values: Partial<Upload>) =>
    uploads.set(
      uploads.get().map((it) => (it.sessionId === sessionId ? { ...it, ...values } : it)),
    );
  const sending = new AbortController();
  change({ error: undefined, sending });
  try {
    await transfer(sessionId, files, {
      signal: sending.signal,
      onSent: (sentBytes) => change({ sentBytes }),
      onLink: (linkUp) => change({ linkUp }),
    });
    // The session's old row would show it as interrupted.
    await queryClient.invalidateQueries(sessionsQuery(slideId));
    forgetUpload(sessionId);
  } catch (error) {
    sending.abort();
    change({ error: error as Error });
  }
  refreshSlide(slideId);
}

export function forgetUpload(sessionId: string): void {
  const upload = uploads.get().find((it) => it.sessionId === sessionId);
  upload?.sending?.abort();
  uploads.set(uploads.get().filter((it) => it !== upload));
}

/** The files that have arrived are kept and analysed, and the others are recorded as failed. */
export async function abandonUpload(id: string): Promise<void> {
  const session = await answer(
    api.POST("/api/v1/sessions/{id}/abandon/", { params: { path: { id } } }),
  );
  forgetUpload(id);
  refreshSlide(session.slide);
}
