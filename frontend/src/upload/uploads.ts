import { v5 as uuidFrom } from "uuid";
import { answer, api, ApiError, queryClient, type Schemas } from "../api/client";
import { refreshSlide, sessionsQuery, slideQuery } from "../slides/queries";
import { createStore } from "../ui/store";
import { dropOldPhotos, dropParcel, keepParcel, keptParcels, type Parcel } from "./outbox";
import type { StatedOptics } from "./OpticsInputs";
import { type ChosenFile, totalBytes } from "./selection";
import { fileSha256, persist, transfer } from "./transfer";

export interface Upload extends Parcel {
  totalBytes: number;
  sentBytes: number;
  /** Whether the server knows of it yet. */
  declared: boolean;
  /** False if this device had no room for it, so that it would not outlast the tab. */
  kept: boolean;
  linkUp: boolean;
  /** Why it stopped. It stays stopped until someone resumes it. */
  error?: Error;
  sending?: AbortController;
}

/** The signed-in user's unfinished uploads. They go on while other pages are open. */
export const uploads = createStore<Upload[]>([]);

window.addEventListener("beforeunload", (event) => {
  if (uploads.get().some(({ kept }) => !kept)) event.preventDefault();
});

const SLIDE_NAMESPACE = "6f0c1f0e-5d0b-4c53-9a53-0d6f6b1c8a11";
/** A form waits this long to hear of a refusal. After that its upload waits for the link. */
const FORM_WAIT_MS = 8_000;

/** A cut loses little of a small chunk, and a large upload needs fewer requests. */
function chunkBytes(uploadBytes: number): number {
  return uploadBytes < 200e6 ? 256 * 1024 : 2 * 1024 * 1024;
}

interface Request {
  userId: string;
  /** A new slide, or one that exists and an id for this addition to it. */
  to:
    | Omit<Schemas["NewSlideRequest"], "id">
    | { id: string; accession_number: string; additionId: string };
  chosen: ChosenFile[];
  optics: StatedOptics;
  labelsComplete: boolean;
}

/** Ids derive from the content, so the same slide entered twice arrives once. */
async function pack({ userId, to, chosen, optics, labelsComplete }: Request): Promise<Parcel> {
  const declared = [];
  for (const { path, file } of chosen) {
    declared.push({ name: path, size_bytes: file.size, sha256: await fileSha256(file) });
  }
  const content = JSON.stringify([to, optics, labelsComplete, declared]);
  const slideId = "id" in to ? to.id : uuidFrom(content, SLIDE_NAMESPACE);
  const sessionId = uuidFrom(content, slideId);
  return {
    userId,
    accessionNumber: to.accession_number,
    slide: "id" in to ? undefined : { ...to, id: slideId },
    session: {
      id: sessionId,
      slide: slideId,
      optics,
      labels_complete: labelsComplete,
      chunk_bytes: chunkBytes(totalBytes(chosen)),
      files: declared.map((file) => ({ ...file, id: uuidFrom(file.name, sessionId) })),
    },
    files: new Map(chosen.map(({ path, file }) => [path, file])),
  };
}

async function declare({ slide, session }: Parcel, signal: AbortSignal) {
  const made = slide && (await answer(api.POST("/api/v1/slides/", { body: slide, signal })));
  // Its page can then show the upload even if the link drops now.
  if (made) queryClient.setQueryData(slideQuery(made.id).queryKey, made);
  return answer(api.POST("/api/v1/sessions/", { body: session, signal }));
}

/** Resolves with the slide's id once the upload is safe on this device. No link is needed. */
export async function startUpload(request: Request): Promise<string> {
  const parcel = await pack(request);
  const kept = await keepParcel(parcel).then(
    () => true,
    () => false,
  );
  let declared = true;
  try {
    await declare(parcel, AbortSignal.timeout(FORM_WAIT_MS));
  } catch (error) {
    if (!(error instanceof ApiError && error.passing)) {
      await forgetUpload(parcel.session.id);
      throw error;
    }
    declared = false;
  }
  begin(parcel, { kept, declared });
  return parcel.session.slide;
}

/** Carries on with what this user left on this device. Another user's uploads wait for them. */
export async function resumeUploads(userId: string): Promise<void> {
  for (const upload of uploads.get()) if (upload.userId !== userId) putAside(upload.session.id);
  for (const parcel of await keptParcels(userId)) begin(parcel, { kept: true, declared: false });
  await dropOldPhotos();
}

function begin(parcel: Parcel, known: Pick<Upload, "kept" | "declared">): void {
  if (uploads.get().some(({ session }) => session.id === parcel.session.id)) return;
  const total = parcel.session.files.reduce((sum, file) => sum + file.size_bytes, 0);
  const upload = { ...parcel, ...known, totalBytes: total, sentBytes: 0, linkUp: true };
  uploads.set([...uploads.get(), upload]);
  void sendUpload(upload);
}

export async function sendUpload(upload: Upload): Promise<void> {
  const { id, slide: slideId } = upload.session;
  const change = (values: Partial<Upload>) =>
    uploads.set(uploads.get().map((it) => (it.session.id === id ? { ...it, ...values } : it)));
  const sending = new AbortController();
  const observer = {
    signal: sending.signal,
    onSent: (sentBytes: number) => change({ sentBytes }),
    onLink: (linkUp: boolean) => change({ linkUp }),
  };
  change({ error: undefined, sending });
  try {
    // Declaring again is harmless, and its answer says which chunks are missing.
    const session = await persist((signal) => declare(upload, signal), observer);
    change({ declared: true });
    refreshSlide(slideId);
    await transfer(session, upload.files, observer);
    // The old rows would show the upload as interrupted.
    await Promise.all([
      queryClient.invalidateQueries(sessionsQuery(slideId)),
      queryClient.invalidateQueries({ ...slideQuery(slideId), exact: true }),
    ]);
    await forgetUpload(id);
  } catch (error) {
    if (!sending.signal.aborted) change({ error: error as Error });
    sending.abort();
  }
  refreshSlide(slideId);
}

/** Stops sending. What is kept on this device stays there. */
export function putAside(sessionId: string): void {
  const upload = uploads.get().find(({ session }) => session.id === sessionId);
  upload?.sending?.abort();
  uploads.set(uploads.get().filter((it) => it !== upload));
}

async function forgetUpload(sessionId: string): Promise<void> {
  putAside(sessionId);
  await dropParcel(sessionId);
}

/** The files that have arrived are kept and analysed, and the others are recorded as failed. */
export async function abandonUpload(id: string): Promise<void> {
  if (uploads.get().some(({ session, declared }) => session.id === id && !declared)) {
    return forgetUpload(id);
  }
  const session = await answer(
    api.POST("/api/v1/sessions/{id}/abandon/", { params: { path: { id } } }),
  );
  await forgetUpload(id);
  refreshSlide(session.slide);
}

export function useUploadsOf(slideId: string): Upload[] {
  return uploads.useValue().filter(({ session }) => session.slide === slideId);
}
