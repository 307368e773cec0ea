import { messageOf } from "@/server/contract/errors";

/** A reason not to start that the operator can mend. It is shown as one sentence, with no stack. */
export class StartError extends Error {}

export function hasCode(error: unknown, code: string): boolean {
  return error instanceof Error && "code" in error && error.code === code;
}

export function causeOf(error: unknown): string {
  // A name with several addresses fails with one error for each, and no message of its own.
  if (error instanceof AggregateError) return causeOf(error.errors[0]);
  return messageOf(error).replace(/\.$/, "");
}
