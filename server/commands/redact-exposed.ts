import { plainFormsOf, Redactor } from "@/server/connectors/redactor";
import { SYSTEM_ACTOR } from "@/server/contract/accounts";
import { WatchbillError } from "@/server/contract/errors";
import { log } from "@/server/log";
import { Leak } from "@/server/rules/redaction/leak";
import { type Exposed, eventTexts, listExposed, maskAttempts, unmarkExposed } from "@/server/store/redaction/exposed";
import { readSecrets } from "@/server/store/secrets";
import { redactRun } from "./redact-run";

/** Redaction cannot be undone, and a shorter password such as "postgres" is likely to stand in runs as a plain word. */
const SHORTEST_REDACTED = 12;

type Search = { name: string; text: string; leak: Leak; runs: Set<string> };

function searchesFor(secrets: Map<string, string>): Search[] {
  return [...secrets].flatMap(([name, value]) =>
    plainFormsOf(value)
      .filter((text) => text.length >= SHORTEST_REDACTED)
      // Once "abc" is redacted, "Bearer abc" is gone too.
      .filter((text, _, forms) => !forms.some((other) => other !== text && text.includes(other)))
      .map((text) => ({ name, text, leak: new Leak(text), runs: new Set<string>() })),
  );
}

/** False when the run has not ended, and so has to wait. */
async function redactIfEnded(id: string, { name, text }: Search): Promise<boolean> {
  try {
    await redactRun({ id, text, reason: `It quoted the credential that is now the secret ${name}.` }, SYSTEM_ACTOR);
    return true;
  } catch (error) {
    if (!(error instanceof WatchbillError)) throw error;
    log.warn({ runId: id, secret: name, cause: error.message }, "did not redact a run that quoted a credential");
    return error.code !== "CONFLICT";
  }
}

/**
 * An answer that echoed a credential was not masked while that was no secret. This takes such echoes out of runs and the
 * delivery log. A secret stays marked until that is done, so the next start takes up what is left.
 */
export async function redactExposed(signal: AbortSignal): Promise<void> {
  const exposed = await listExposed();
  if (exposed.length === 0) return;
  const valuesOf = (place: Exposed["quotedIn"]): Promise<Map<string, string>> =>
    readSecrets(exposed.filter(({ quotedIn }) => quotedIn === place).map(({ name }) => name));

  const redactor = new Redactor(await valuesOf("deliveries"));
  await maskAttempts((message) => redactor.text(message));

  const searches = searchesFor(await valuesOf("runs"));
  for await (const { runId, text } of searches.length > 0 ? eventTexts() : []) {
    if (signal.aborted) return;
    for (const { leak, runs } of searches) if (leak.isIn(text)) runs.add(runId);
  }
  const done = new Set(exposed.map(({ name }) => name));
  for (const search of searches) {
    for (const id of search.runs) {
      if (signal.aborted) return;
      if (!(await redactIfEnded(id, search))) done.delete(search.name);
    }
  }
  await unmarkExposed([...done]);
}
