// Every change is written to this device before it is sent, and stays until the server has it.
import { type DBSchema, openDB } from "idb";
import { answer, api, ApiError, type Schemas } from "../api/client";
import { backOffMs } from "../api/timing";
import { createStore } from "../ui/store";
import type { Label } from "../viewer/labels";

export type Change = Label & { bases: string[] };
export type FieldMark = Schemas["NewMarkRequest"];

export interface Entry {
  /** A change's version or a mark's id, by which the server knows a repeat. */
  key: string;
  order: number;
  user: string;
  slide: string;
  label?: Change;
  mark?: FieldMark;
  /** Why the server would not take it. It is kept until its author retries or discards it. */
  refusal?: string;
}

/** What happened to the outbox, in this tab or another. */
export interface News {
  kept?: Entry[];
  removed?: string[];
  saved?: { slide: string; labels: Schemas["Label"][]; marks: FieldMark[] };
}

interface Tables extends DBSchema {
  outbox: { key: string; value: Entry };
}

const BATCH_SIZE = 500;
const ANSWER_LIMIT_MS = 60_000;

/** Entries are oldest first, and of every user of this browser. */
export const outbox = createStore({ entries: [] as Entry[], stalled: false, onDevice: true });
export const savedListeners = new Set<(saved: NonNullable<News["saved"]>) => void>();

const database = openDB<Tables>("hemolux-labels", 1, {
  upgrade: (created) => created.createObjectStore("outbox", { keyPath: "key" }),
});
const otherTabs = new BroadcastChannel("hemolux-labels");
let writes = 0;
let sender: string | undefined;
let sending = false;
let failures = 0;
let retryTimer: number | undefined;

const loaded = database
  .then(async (opened) => apply({ kept: await opened.getAll("outbox") }))
  .catch(() => outbox.set({ ...outbox.get(), onDevice: false }));
otherTabs.onmessage = ({ data }: MessageEvent<News>) => {
  apply(data);
  // That tab sends its own changes, unless it is closed first.
  retryLater();
};
addEventListener("online", () => void send());
addEventListener("beforeunload", (event) => {
  const { entries, onDevice } = outbox.get();
  if (writes || (entries.length && !onDevice)) event.preventDefault();
});

function apply({ kept = [], removed = [], saved }: News): void {
  if (saved) savedListeners.forEach((listener) => listener(saved));
  const gone = new Set([...removed, ...kept.map(({ key }) => key)]);
  const entries = [...outbox.get().entries.filter(({ key }) => !gone.has(key)), ...kept];
  outbox.set({ ...outbox.get(), entries: entries.sort((one, other) => one.order - other.order) });
}

async function record(news: News): Promise<void> {
  apply(news);
  otherTabs.postMessage(news);
  const adds = Number(Boolean(news.kept?.length));
  writes += adds;
  try {
    const { store, done } = (await database).transaction("outbox", "readwrite", {
      durability: "strict",
    });
    await Promise.all([
      ...(news.kept ?? []).map((entry) => store.put(entry)),
      ...(news.removed ?? []).map((key) => store.delete(key)),
      done,
    ]);
  } catch {
    outbox.set({ ...outbox.get(), onDevice: false });
  } finally {
    writes -= adds;
  }
}

export function enqueue(user: string, slide: string, labels: Change[], marks: FieldMark[]): void {
  // A clock may be set back, and a change must still follow the one that it replaces.
  const first = Math.max(Date.now(), (outbox.get().entries.at(-1)?.order ?? 0) + 1);
  const parts = [
    ...labels.map((label) => ({ key: label.version, label })),
    ...marks.map((mark) => ({ key: mark.id, mark })),
  ];
  void record({ kept: parts.map((part, at) => ({ ...part, user, slide, order: first + at })) });
  if (!failures) void send();
}

export function retry(entries: Entry[]): void {
  void record({ kept: entries.map((entry) => ({ ...entry, refusal: undefined })) });
  void send();
}

export function discard(entries: Entry[]): void {
  void record({ removed: entries.map(({ key }) => key) });
}

/** Sends this user's changes until the returned function is called. */
export function sendAs(user: string): () => void {
  sender = user;
  void loaded.then(send);
  return () => (sender = undefined);
}

function retryLater(): void {
  clearTimeout(retryTimer);
  retryTimer = setTimeout(() => void send(), backOffMs(failures + 1));
}

/** One slide's at a time, so that a slide that is out of reach holds up no other. */
function nextBatch(): Entry[] {
  const waiting = outbox.get().entries.filter(({ user, refusal }) => user === sender && !refusal);
  return waiting.filter(({ slide }) => slide === waiting[0]?.slide).slice(0, BATCH_SIZE);
}

async function send(): Promise<void> {
  if (sending) return;
  sending = true;
  try {
    for (let batch = nextBatch(); batch.length; batch = nextBatch()) {
      void record(await deliver(batch));
      failures = 0;
    }
  } catch {
    failures++;
    retryLater();
  } finally {
    sending = false;
    outbox.set({ ...outbox.get(), stalled: failures > 0 && nextBatch().length > 0 });
  }
}

/** Throws when it is worth trying again. */
async function deliver(batch: Entry[]): Promise<News> {
  const labels = batch.flatMap(({ label }) => label ?? []);
  const marks = batch.flatMap(({ mark }) => mark ?? []);
  const body = { author: batch[0]?.user, labels, marks };
  const signal = AbortSignal.timeout(ANSWER_LIMIT_MS);
  try {
    const saved = await answer(api.POST("/api/v1/labels/", { body, signal }));
    const refusals = new Map(
      saved.results.filter(({ status }) => status === "refused").map((it) => [it.id, it.message]),
    );
    return {
      kept: batch
        .filter(({ key }) => refusals.has(key))
        .map((entry) => ({ ...entry, refusal: refusals.get(entry.key) })),
      removed: batch.map(({ key }) => key).filter((key) => !refusals.has(key)),
      saved: {
        slide: batch[0]?.slide ?? "",
        labels: saved.labels,
        marks: marks.filter(({ id }) => !refusals.has(id)),
      },
    };
  } catch (error) {
    const isFinal =
      error instanceof ApiError && [400, 403, 404].includes(error.status) && !error.passing;
    if (!isFinal) throw error;
    return { kept: batch.map((entry) => ({ ...entry, refusal: error.message })) };
  }
}
