import { log } from "@/server/log";

type Step = () => unknown;

/** Undoes a start-up in reverse order. A step that fails does not keep the others from running. */
export class Teardown {
  readonly #steps: Step[] = [];

  add(step: Step): void {
    this.#steps.push(step);
  }

  async run(): Promise<void> {
    for (const step of this.#steps.splice(0).reverse()) {
      try {
        await step();
      } catch (err) {
        log.error({ err }, "a shutdown step failed");
      }
    }
  }
}
