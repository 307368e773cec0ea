import type { Command } from "commander";
import { clientCommand } from "../options";
import { type Format, note, print, report } from "../terminal";

export type BackupOptions = { withKey?: boolean; force?: boolean };
/** `keyFile` is null when the key is WATCHBILL_SECRET. */
export type BackedUp = { file: string; bytes: number; takenAt: string; withKey: boolean; keyFile: string | null };
export type Restored = { takenAt: string; version: string; migrations: number; unfinishedRuns: number };

export type Backups = {
  backUp(file: string, options: BackupOptions): Promise<BackedUp>;
  restore(file: string): Promise<Restored>;
};

const WHERE = "\nRun it on the server's machine, with the server's environment. It needs no token.";

function aboutKey({ withKey, keyFile }: BackedUp): string {
  if (withKey) return "It holds the key: whoever can read it can read every secret, and sign the audit log.";
  return `It does not hold the key, and cannot be restored without it. Keep a copy of ${keyFile ?? "WATCHBILL_SECRET"} somewhere else, or add --with-key.`;
}

export function addBackup(program: Command, { backUp, restore }: Backups): void {
  clientCommand(program, "backup", "save the database to a file, also while the server runs", [
    "watchbill backup watchbill.backup",
  ])
    .argument("<file>", "where to write it")
    .option("--with-key", "put the key in the file too, so that the file alone is enough")
    .option("--force", "replace the file if it exists")
    .addHelpText("after", WHERE)
    .action(async (file: string, options: BackupOptions & Format) => {
      const made = await backUp(file, options);
      report(options, made, () => print(`Wrote ${file} (${made.bytes.toLocaleString("en")} bytes).`));
      note(aboutKey(made));
    });

  clientCommand(program, "restore", "fill an empty database from a backup, with everything paused", [
    "WATCHBILL_DATA_DIR=./restored watchbill restore watchbill.backup",
  ])
    .argument("<file>", "a file that `watchbill backup` wrote")
    .addHelpText("after", WHERE)
    .action(async (file: string, options: Format) => {
      const restored = await restore(file);
      const { takenAt, unfinishedRuns } = restored;
      report(options, restored, () => print(`Restored the backup of ${takenAt}. Unfinished runs: ${unfinishedRuns}.`));
      note(
        "Everything is paused, because work that was unfinished then may have had its effects since. Start the server, check those runs against your own systems, cancel any that went ahead, and then resume.",
      );
    });
}
