// Uploads are kept in the browser's database, files and all, until the server has every byte.
import { type DBSchema, openDB } from "idb";
import type { Schemas } from "../api/client";

/** All that is needed to send an upload, from its start or from wherever it was cut. */
export interface Parcel {
  userId: string;
  accessionNumber: string;
  /** Given when the slide itself is new. */
  slide?: Schemas["NewSlideRequest"];
  session: Schemas["NewSessionRequest"];
  files: ReadonlyMap<string, File>;
}

/** A photo from the camera exists nowhere else, and a phone may reload the page to take the next. */
interface Photo {
  formId: string;
  file: File;
}

interface Outbox extends DBSchema {
  parcels: { key: string; value: Parcel; indexes: { user: string } };
  photos: { key: string; value: Photo; indexes: { form: string } };
}

const PHOTO_LIFE_MS = 7 * 24 * 3600 * 1000;

const open = () =>
  openDB<Outbox>("hemolux-uploads", 1, {
    upgrade(database) {
      database
        .createObjectStore("parcels", { keyPath: "session.id" })
        .createIndex("user", "userId");
      database.createObjectStore("photos", { keyPath: "file.name" }).createIndex("form", "formId");
    },
  });
let opened: ReturnType<typeof open> | undefined;
const outbox = () => (opened ??= open());

export async function keepParcel(parcel: Parcel): Promise<void> {
  const writing = (await outbox()).transaction("parcels", "readwrite", { durability: "strict" });
  await Promise.all([writing.store.put(parcel), writing.done]);
  // Or a phone that runs short of space may clear it.
  if (isSecureContext) void navigator.storage.persist();
}

export async function keptParcels(userId: string): Promise<Parcel[]> {
  return (await outbox()).getAllFromIndex("parcels", "user", userId);
}

export async function dropParcel(sessionId: string): Promise<void> {
  await (await outbox()).delete("parcels", sessionId);
}

export async function keepPhoto(formId: string, file: File): Promise<void> {
  await (await outbox()).put("photos", { formId, file });
}

export async function keptPhotos(formId: string): Promise<File[]> {
  const photos = await (await outbox()).getAllFromIndex("photos", "form", formId);
  return photos.map(({ file }) => file);
}

export async function dropPhotos(files: File[]): Promise<void> {
  const database = await outbox();
  await Promise.all(files.map(({ name }) => database.delete("photos", name)));
}

/** Those of forms that were left unsent, and that nobody will go back to. */
export async function dropOldPhotos(): Promise<void> {
  const files = (await (await outbox()).getAll("photos")).map(({ file }) => file);
  await dropPhotos(files.filter(({ lastModified }) => Date.now() - lastModified > PHOTO_LIFE_MS));
}
