import { Command } from "commander";
import { description, version } from "@/package.json";

const SERVE_HELP = `
Environment:
  HOST, PORT             where to listen (127.0.0.1, 3000)
  DATABASE_URL           a Postgres to use in place of the private one
  WATCHBILL_DATA_DIR     holds the private Postgres and the generated key
  WATCHBILL_SECRET       signs logins and encrypts secrets (generated if unset)
  WATCHBILL_ADMIN_TOKEN  an admin bearer token for automation
  WATCHBILL_PUBLIC_URL   the address that people open, if behind a proxy
  LOG_LEVEL              trace, debug, info, warn, error, fatal or silent (info)`;

/** `serve` is passed in because the command line may not import the server. */
export function createProgram({ serve }: { serve(): Promise<void> }): Command {
  const program = new Command("watchbill").description(description).version(version).showHelpAfterError();
  program
    .command("serve")
    .description("run the console, the API and the engine")
    .addHelpText("after", SERVE_HELP)
    .action(serve);
  return program;
}
