/** So that a server that is never idle still ends its workflows, and their rows can be deleted. */
const TAKES_ON_FOR_MS = 60_000;

/** The body of one workflow: its first job, and those that are handed to it while it is still busy. */
export class Shift<Job> {
  private readonly openedAt = performance.now();
  private readonly jobs: Set<Job>;
  private start: ((job: Job) => void) | undefined;

  constructor(first: Job) {
    this.jobs = new Set([first]);
  }

  /** False when the job needs a new shift. */
  takeOn(job: Job): boolean {
    if (this.jobs.size === 0 || performance.now() - this.openedAt > TAKES_ON_FOR_MS) return false;
    this.jobs.add(job);
    this.start?.(job);
    return true;
  }

  /** Resolves when no job is left. `perform` must not reject. */
  run(perform: (job: Job) => Promise<void>): Promise<void> {
    return new Promise((resolve) => {
      this.start = async (job) => {
        await perform(job);
        this.jobs.delete(job);
        if (this.jobs.size === 0) resolve();
      };
      for (const job of this.jobs) this.start(job);
      if (this.jobs.size === 0) resolve();
    });
  }

  /** For a shift that could not begin. Returns the jobs that it had taken on. */
  abandon(): Job[] {
    const jobs = [...this.jobs];
    this.jobs.clear();
    return jobs;
  }
}
