import type { Command } from "commander";
import { misuse } from "../exit";
import { clientCommand, examples } from "../options";
import { readHidden } from "../read-hidden";
import { type Format, print, report } from "../terminal";

/** Returns how many sessions it ended. */
export type ResetPassword = (email: string, password: string) => Promise<number>;

const EXAMPLES = ["watchbill admin reset-password admin@example.com"];

async function reset(resetPassword: ResetPassword, address: string, options: Format, command: Command): Promise<void> {
  if (command.args.length > 1) {
    throw misuse(
      "A password is never taken as an argument, where others can see it: pipe it in, or type it when asked.",
    );
  }
  // On demand, so that the other commands do not pay for the schemas.
  const { emailSchema, passwordSchema, PASSWORD_CHARS } = await import("@/server/contract/accounts");
  const email = emailSchema.safeParse(address).data;
  if (!email) throw misuse("Give the user's email address.");
  const password = await readHidden(`New password for ${email}`);
  if (!passwordSchema.safeParse(password).success || /[\r\n]/.test(password)) {
    throw misuse(`A password is one line of ${PASSWORD_CHARS.min} to ${PASSWORD_CHARS.max} characters.`);
  }
  if (process.stdin.isTTY && (await readHidden("The same again")) !== password) {
    throw misuse("The two passwords differ, so nothing was changed.");
  }
  const sessionsEnded = await resetPassword(email, password);
  report(options, { email, sessionsEnded }, () =>
    print(`Reset the password of ${email} and signed them out everywhere. Their API tokens still work.`),
  );
}

export function addAdmin(program: Command, resetPassword: ResetPassword): void {
  const admin = program
    .command("admin")
    .description("work on the server's machine, with its environment and no token")
    .addHelpText("after", examples(...EXAMPLES));
  clientCommand(admin, "reset-password", "set a password, from standard input or a hidden prompt", EXAMPLES)
    .argument("<email>", "whose password")
    .allowExcessArguments()
    .action((email: string, options: Format, command: Command) => reset(resetPassword, email, options, command));
}
