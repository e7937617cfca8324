import type { Job, JobResult } from "./engine.ts";

/** More would make one commit long, and on PostgreSQL take more locks than a transaction can count on. */
const GROUP_SIZE = 64;
/** A commit costs as much as several jobs. Under load it waits this long for company; a lone call never does. */
const GATHER_MS = 1;

interface Waiting {
  readonly job: Job;
  readonly resolve: (result: JobResult) => void;
}

/** Runs jobs in groups, one group at a time: those that arrive during one share the next. */
export class Queue {
  readonly #runGroup: (jobs: readonly Job[]) => Promise<readonly JobResult[]>;
  readonly #waiting: Waiting[] = [];
  #busy = false;
  #crowded = false;
  #last: Promise<unknown> | undefined;

  /** `runGroup` must never reject. */
  constructor(runGroup: (jobs: readonly Job[]) => Promise<readonly JobResult[]>) {
    this.#runGroup = runGroup;
  }

  run(job: Job): Promise<JobResult> {
    if (!this.#busy) this.#schedule();
    return (this.#last = new Promise<JobResult>((resolve) => this.#waiting.push({ job, resolve })));
  }

  /** Resolves when the jobs given so far have ended. */
  async drained(): Promise<void> {
    await this.#last;
  }

  #schedule(): void {
    this.#busy = true;
    const next = (): void => void this.#next();
    if (this.#crowded && this.#waiting.length < GROUP_SIZE) setTimeout(next, GATHER_MS);
    else setImmediate(next);
  }

  async #next(): Promise<void> {
    const group = this.#waiting.splice(0, GROUP_SIZE);
    const results = await this.#runGroup(group.map(({ job }) => job));
    results.forEach((result, index) => group[index]?.resolve(result));
    const [first] = results;
    // A database that took its time to refuse one group would keep the last in line waiting for minutes.
    if (first && "reason" in first && first.phase === "begin") {
      for (const { resolve } of this.#waiting.splice(0)) resolve(first);
    }
    this.#crowded = group.length > 1;
    this.#busy = false;
    if (this.#waiting.length > 0) this.#schedule();
  }
}
