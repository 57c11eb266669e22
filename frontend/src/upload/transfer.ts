import { sha256 } from "@noble/hashes/sha2.js";
import { bytesToHex } from "@noble/hashes/utils.js";
import { answer, api, ApiError } from "../api/client";
import { backOffMs, sleep } from "../api/timing";
import { t } from "../i18n";
import type { Session } from "../slides/queries";
import { isSideFile } from "./selection";

const PARALLEL_CHUNKS = 3;
/** Each further attempt is allowed this much longer, so that even the slowest link gets through. */
const ATTEMPT_MS = 60_000;
const HASHED_BYTES = 2 * 1024 * 1024;
const UNREADABLE = t("moved or changed on this device since being chosen.");

interface Observer {
  signal: AbortSignal;
  onSent: (bytes: number) => void;
  onLink: (up: boolean) => void;
}

/** Repeats a request for as long as it is only the link or the login that fails. */
export async function persist<Data>(
  request: (signal: AbortSignal) => Promise<Data>,
  { signal, onLink }: Observer,
): Promise<Data> {
  for (let failures = 0; ; failures++) {
    signal.throwIfAborted();
    try {
      const deadline = AbortSignal.timeout(ATTEMPT_MS * (failures + 1));
      const data = await request(AbortSignal.any([signal, deadline]));
      onLink(true);
      return data;
    } catch (error) {
      if (!(error instanceof ApiError && error.passing)) throw error;
      onLink(false);
      await sleep(backOffMs(failures));
    }
  }
}

/** Declared first, so that the server can tell a file that changed between two of its chunks. */
export async function fileSha256(file: File): Promise<string> {
  const hash = sha256.create();
  for (let start = 0; start < file.size; start += HASHED_BYTES) {
    const part = file.slice(start, start + HASHED_BYTES);
    const buffer = await part.arrayBuffer().catch(() => {
      throw new Error(`${file.name}: ${UNREADABLE}`);
    });
    hash.update(new Uint8Array(buffer));
  }
  return bytesToHex(hash.digest());
}

function putChunk(id: string, index: number, content: Uint8Array, signal: AbortSignal) {
  return answer(
    api.PUT("/api/v1/files/{id}/chunks/{index}/", {
      // The browser's own SHA-256 is withheld from pages served over plain HTTP, as in a clinic.
      params: { path: { id, index }, header: { "X-Chunk-SHA256": bytesToHex(sha256(content)) } },
      headers: { "Content-Type": "application/octet-stream" },
      // The schema can call bytes only a string.
      body: "",
      bodySerializer: () => content,
      signal,
    }),
  );
}

function* missingChunks(session: Session, files: ReadonlyMap<string, File>) {
  const sideFilesFirst = session.files.toSorted(
    (a, b) => Number(isSideFile(b.name)) - Number(isSideFile(a.name)),
  );
  for (const { id, name, missing_chunks } of sideFilesFirst) {
    for (const index of missing_chunks) {
      const start = index * session.chunk_bytes;
      yield { id, name, index, blob: files.get(name)?.slice(start, start + session.chunk_bytes) };
    }
  }
}

/** Sends whatever the server has said is missing. */
export async function transfer(
  session: Session,
  files: ReadonlyMap<string, File>,
  observer: Observer,
): Promise<void> {
  let sentBytes = session.files.reduce((sum, file) => sum + file.received_bytes, 0);
  observer.onSent(sentBytes);

  const unreadable = new Set<string>();
  // The senders share one generator, so each chunk goes once, and a sender that fails ends it.
  const chunks = missingChunks(session, files);
  async function sendChunks() {
    for (const chunk of chunks) {
      const buffer = await chunk.blob?.arrayBuffer().catch(() => undefined);
      if (!buffer) {
        unreadable.add(chunk.name);
        continue;
      }
      const content = new Uint8Array(buffer);
      await persist((signal) => putChunk(chunk.id, chunk.index, content, signal), observer);
      sentBytes += content.length;
      observer.onSent(sentBytes);
    }
  }
  await Promise.all(Array.from({ length: PARALLEL_CHUNKS }, sendChunks));
  if (unreadable.size) {
    const names = [...unreadable].join(", ");
    throw new Error(`${names}: ${UNREADABLE}`);
  }
}
