import { queryClient, type Schemas } from "../api/client";
import { backOffMs } from "../api/timing";
import { refreshSlide } from "../slides/queries";
import { createStore } from "../ui/store";

export type Job = Schemas["Job"];

/** The server speaks at least every 20 s, and a dead link may otherwise look open for minutes. */
const SILENCE_LIMIT_MS = 50_000;
const SIGNED_OUT = 4401;

/** The queued and running jobs of the user's sites, by id. */
export const liveJobs = createStore({ jobs: new Map<string, Job>(), dropped: false });

function receive(changed: Job[], known: Map<string, Job>): void {
  const jobs = new Map(known);
  for (const job of changed) {
    // A step of progress changes nothing but the job itself.
    if (jobs.get(job.id)?.state !== job.state) {
      if (job.slide) refreshSlide(job.slide);
      else void queryClient.invalidateQueries({ queryKey: ["models"] });
    }
    if (job.state === "queued" || job.state === "running") jobs.set(job.id, job);
    else jobs.delete(job.id);
  }
  liveJobs.set({ jobs, dropped: false });
}

/** Any slide or training may have changed while nobody was listening, and what failed to load may load now. */
function catchUp(): void {
  void queryClient.invalidateQueries({
    predicate: ({ queryKey, state }) =>
      queryKey[0] === "slides" || queryKey[0] === "models" || state.status === "error",
  });
}

/** Keeps `liveJobs` and the slides on screen current until the returned function is called. */
export function followJobs(): () => void {
  let hangUp: () => void;
  let timer: number;
  let failures = 0;

  function connect() {
    const socket = new WebSocket(`${location.origin.replace("http", "ws")}/ws/v1/jobs/`);
    let first = true;
    hangUp = () => {
      clearTimeout(timer);
      socket.onmessage = socket.onclose = null;
      socket.close();
    };
    timer = setTimeout(reconnect, SILENCE_LIMIT_MS);
    socket.onmessage = ({ data }: MessageEvent<string>) => {
      clearTimeout(timer);
      timer = setTimeout(reconnect, SILENCE_LIMIT_MS);
      if (first) catchUp();
      const { jobs } = JSON.parse(data) as { jobs: Job[] };
      receive(jobs, first ? new Map<string, Job>() : liveJobs.get().jobs);
      first = false;
      failures = 0;
    };
    socket.onclose = ({ code }) => {
      if (code === SIGNED_OUT) void queryClient.invalidateQueries({ queryKey: ["me"] });
      reconnect();
    };
  }

  function reconnect() {
    hangUp();
    liveJobs.set({ ...liveJobs.get(), dropped: true });
    timer = setTimeout(connect, backOffMs(failures++));
  }

  connect();
  return () => {
    hangUp();
    liveJobs.set({ jobs: new Map(), dropped: false });
  };
}
