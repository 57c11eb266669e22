import { queryClient, type Schemas } from "../api/client";
import { followSocket } from "../api/socket";
import { refreshSlide } from "../slides/queries";
import { createStore } from "../ui/store";

export type Job = Schemas["Job"];

/** The queued and running jobs of the user's sites, by id. */
export const liveJobs = createStore({ jobs: new Map<string, Job>(), dropped: false });

export function isUnfinished({ state }: Pick<Job, "state">): boolean {
  return state === "queued" || state === "running";
}

function receive(changed: Job[], known: Map<string, Job>): void {
  const jobs = new Map(known);
  for (const job of changed) {
    // A step of progress changes nothing but the job itself.
    if (jobs.get(job.id)?.state !== job.state) {
      if (job.slide) refreshSlide(job.slide);
      else void queryClient.invalidateQueries({ queryKey: ["models"] });
    }
    if (isUnfinished(job)) jobs.set(job.id, job);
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
  const stop = followSocket(() => "/ws/v1/jobs/", {
    onMessage(message, first) {
      if (first) catchUp();
      const { jobs } = message as { jobs: Job[] };
      receive(jobs, first ? new Map<string, Job>() : liveJobs.get().jobs);
    },
    onDrop: () => liveJobs.set({ ...liveJobs.get(), dropped: true }),
  });
  return () => {
    stop();
    liveJobs.set({ jobs: new Map(), dropped: false });
  };
}
