import type { Trial } from "@/server/rules/agent-tests";
import { db } from "./database";

type NewTest = Pick<Trial, "agent" | "capability" | "round" | "name" | "expect" | "agentVersion" | "runId">;

/** Two requests at once start the same runs, so the second has nothing to add. */
export async function insertTests(tests: (NewTest & { position: number })[]): Promise<void> {
  await db().agentTest.createMany({ data: tests, skipDuplicates: true });
}

/** The latest round of each capability of these agents. */
export function latestTrials(agents: string[]): Promise<Trial[]> {
  return db().$queryRaw<Trial[]>`
    SELECT t.*, r.status, r.output, r.failure, r."completedAt",
      (SELECT s."doneBy" FROM step s WHERE s."runId" = r.id AND s.stage >= 0 ORDER BY s.stage DESC LIMIT 1) AS "doneBy",
      EXISTS (
        SELECT FROM escalation e
        WHERE e."runId" = r.id AND e.kind = 'review' AND e.decision ->> 'output' IS NOT NULL
      ) AS rewritten,
      ARRAY(
        SELECT DISTINCT c.tool FROM call c JOIN delegation d ON d.id = c."delegationId"
        WHERE c."runId" = r.id AND c.status = 'succeeded' AND d.agent = t.agent
      ) AS called
    FROM (
      SELECT agent, capability, max(round) AS round FROM agent_test WHERE agent = ANY(${agents}) GROUP BY 1, 2
    ) latest
    JOIN agent_test t USING (agent, capability, round)
    JOIN run r ON r.id = t."runId"
    ORDER BY t.agent, t.capability, t.position`;
}
