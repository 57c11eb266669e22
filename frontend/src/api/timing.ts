const LONGEST_BACK_OFF_MS = 15_000;

export function sleep(milliseconds: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}

/** Doubles with each failure, and is jittered so that a clinic's browsers don't return together. */
export function backOffMs(failures: number): number {
  return Math.min(500 * 2 ** failures, LONGEST_BACK_OFF_MS) * (0.5 + Math.random() / 2);
}
