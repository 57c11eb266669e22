import { useEffect, useEffectEvent, useRef, useState } from "react";
import { answer, api } from "../api/client";
import type { Reading } from "./queries";

type Answers = Record<string, string>;

const RETRY_MS = 3000;

/** A reading's answers. Those that the server lacks are kept in this browser until it has them. */
export function useAnswers(reading: Reading) {
  const key = `hemolux unsent answers ${reading.id}`;
  const stored = () => JSON.parse(localStorage.getItem(key) ?? "{}") as Answers;
  const [unsent, setUnsent] = useState(stored);
  const [given, setGiven] = useState<Answers>(() => ({
    ...Object.fromEntries(reading.questions.map(({ id, answer }) => [id, answer])),
    ...stored(),
  }));
  const lastSend = useRef(Promise.resolve());

  function store(next: Answers): void {
    if (Object.keys(next).length) localStorage.setItem(key, JSON.stringify(next));
    else localStorage.removeItem(key);
    setUnsent(next);
  }

  async function sendStored(): Promise<void> {
    const sent = stored();
    const answers = Object.entries(sent).map(([id, answer]) => ({ id, answer }));
    if (!answers.length) return;
    const params = { path: { id: reading.id } };
    await answer(api.POST("/api/v1/readings/{id}/answers/", { params, body: { answers } }));
    store(Object.fromEntries(Object.entries(stored()).filter(([id, now]) => sent[id] !== now)));
  }

  /** One request at a time, so that a correction cannot be overtaken by what it corrects. */
  function send(): Promise<void> {
    const sending = lastSend.current.then(sendStored);
    lastSend.current = sending.catch(() => undefined);
    return sending;
  }

  function give(question: string, choice: string): void {
    setGiven((before) => ({ ...before, [question]: choice }));
    store({ ...stored(), [question]: choice });
    void send().catch(() => undefined);
  }

  const retry = useEffectEvent(() => void send().catch(() => undefined));
  useEffect(() => {
    const timer = setInterval(retry, RETRY_MS);
    return () => clearInterval(timer);
  }, []);

  return { given, unsentCount: Object.keys(unsent).length, give, send };
}
