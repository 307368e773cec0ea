/** docs/cli.md lists these for users. The last two are what a shell reports for SIGINT and SIGPIPE. */
export const EXIT = {
  unsuccessful: 1,
  badInput: 2,
  unavailable: 3,
  denied: 4,
  conflict: 5,
  interrupted: 130,
  closedPipe: 141,
} as const;
export type ExitCode = (typeof EXIT)[keyof typeof EXIT];

/** Ends the command with a sentence, and a line for each detail. */
export class CommandError extends Error {
  constructor(
    readonly exitCode: ExitCode,
    message: string,
    readonly details: string[] = [],
  ) {
    super(message);
  }
}

export function misuse(message: string, details: string[] = []): CommandError {
  return new CommandError(EXIT.badInput, message, details);
}
