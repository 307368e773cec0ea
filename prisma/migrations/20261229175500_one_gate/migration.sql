-- Runs and delegations
ALTER TABLE "run" ADD COLUMN "restored" BOOLEAN NOT NULL DEFAULT false;
ALTER TABLE "delegation" RENAME COLUMN "heldFor" TO "waitingFor";
ALTER TABLE "delegation" RENAME COLUMN "setbacks" TO "retryCount";
ALTER TABLE "delegation" RENAME COLUMN "vouched" TO "dispatchApproved";

-- An A2A agent's task moves to a table of its own
CREATE TABLE "remote_task" (
    "delegationId" UUID NOT NULL,
    "task" JSONB NOT NULL,
    "cancelAt" TIMESTAMPTZ(3),

    CONSTRAINT "remote_task_pkey" PRIMARY KEY ("delegationId")
);
INSERT INTO "remote_task" SELECT "id", "remote", "recallAt" FROM "delegation" WHERE jsonb_typeof("remote") = 'object';
CREATE INDEX "remote_task_cancelAt_idx" ON "remote_task"("cancelAt");
ALTER TABLE "remote_task" ADD CONSTRAINT "remote_task_delegationId_fkey" FOREIGN KEY ("delegationId") REFERENCES "delegation"("id") ON DELETE CASCADE ON UPDATE CASCADE;
ALTER TABLE "delegation" DROP COLUMN "remote", DROP COLUMN "recallAt";

-- Calls are ordered by the run's log, and an outside agent's belong to no turn
DROP INDEX "call_delegationId_turn_position_key", "call_runId_rootStepId_idx", "call_delegationId_gist_id_idx";
ALTER TABLE "call" RENAME COLUMN "askedAs" TO "externalKey";
ALTER INDEX "call_askedAs_key" RENAME TO "call_externalKey_key";
ALTER TABLE "call" RENAME COLUMN "gist" TO "argsHash";
ALTER TABLE "call" RENAME COLUMN "position" TO "seq";
ALTER TABLE "call" ALTER COLUMN "turn" DROP NOT NULL,
    ADD COLUMN "outlived" BOOLEAN NOT NULL DEFAULT false,
    ADD COLUMN "blameless" BOOLEAN NOT NULL DEFAULT false;
UPDATE "call" SET "seq" = "event"."seq",
    "turn" = CASE WHEN "externalKey" IS NULL THEN "turn" END,
    "argsHash" = CASE WHEN NOT "escalated" THEN "argsHash" END
FROM "event"
WHERE "event"."runId" = "call"."runId" AND "event"."type" = 'call.proposed' AND "event"."data" ->> 'callId' = "call"."id"::text;
CREATE INDEX "call_delegationId_status_idx" ON "call"("delegationId", "status");
CREATE INDEX "call_runId_rootStepId_argsHash_status_seq_idx" ON "call"("runId", "rootStepId", "argsHash", "status", "seq");
CREATE INDEX "call_status_outlived_idx" ON "call"("status", "outlived");

-- An effect that was left in doubt by the end of its work had no item. It gets one, so that a person can settle it.
UPDATE "call" SET "outlived" = true, "escalated" = true FROM "delegation"
WHERE "delegation"."id" = "delegationId" AND "state" = 'ended' AND "status" = 'unknown' AND "effect" <> 'read';
INSERT INTO "escalation" ("id", "runId", "stepId", "delegationId", "callId", "kind", "status", "reason", "agent", "tool", "evidence")
SELECT c."id", c."runId", d."stepId", d."id", c."id", 'unknown_outcome', 'open',
    'The call to ' || c."tool" || ' may or may not have happened. Its work ended before the tool answered.', d."agent", c."tool",
    json_build_object(
        'agent', d."agent", 'scripted', d."scripted", 'chain', s."chain" || d."agent", 'task', s."task",
        'attempts', c."attempts", 'history', '[]'::json, 'options', NULL, 'lastOutput', NULL, 'dispatch', NULL,
        'terms', '[]'::json, 'launchedBy', r."createdBy", 'workEnded', true,
        'call', json_build_object(
            'id', c."id", 'tool', c."tool", 'args', c."args", 'proposedArgs', c."proposedArgs", 'grantable', false,
            'effect', c."effect", 'inputSchema', '{}'::json, 'judgement', c."judgement"))
FROM "call" c JOIN "delegation" d ON d."id" = c."delegationId" JOIN "step" s ON s."id" = d."stepId" JOIN "run" r ON r."id" = c."runId"
WHERE c."outlived";

-- Amounts are kept by what a limit adds up, not by its name. The server adds those of retained calls that are missing.
CREATE TEMPORARY TABLE "sent_use" ON COMMIT DROP AS
WITH "known_limit" AS (
    SELECT DISTINCT ON (v."name", l ->> 'name') v."name" AS "policy", l ->> 'name' AS "limit",
        left(encode(sha256(convert_to((l ->> 'tool') || E'\n' || coalesce(l ->> 'sum', ''), 'UTF8')), 'hex'), 32) AS "measure"
    FROM "resource_version" v, json_array_elements(v."spec" -> 'limits') l
    WHERE v."kind" = 'Policy' ORDER BY v."name", l ->> 'name', v."version" DESC)
SELECT DISTINCT ON (u."callId", k."measure") u."callId", k."measure", u."scope" AS "agent", u."amount", u."sentAt"
FROM "limit_use" u JOIN "known_limit" k USING ("policy", "limit")
WHERE u."sentAt" IS NOT NULL AND NOT EXISTS (SELECT FROM "call" WHERE "id" = u."callId")
ORDER BY u."callId", k."measure", u."scope" DESC;
DROP TABLE "limit_use";
CREATE TABLE "limit_use" (
    "callId" UUID NOT NULL,
    "measure" TEXT NOT NULL,
    "runId" UUID,
    "agent" TEXT NOT NULL,
    "amount" DOUBLE PRECISION NOT NULL,
    "place" BIGSERIAL NOT NULL,
    "held" BOOLEAN NOT NULL DEFAULT false,
    "sentAt" TIMESTAMPTZ(3),

    CONSTRAINT "limit_use_pkey" PRIMARY KEY ("callId","measure")
);
INSERT INTO "limit_use" ("callId", "measure", "agent", "amount", "sentAt") SELECT * FROM "sent_use";
CREATE INDEX "limit_use_measure_sentAt_idx" ON "limit_use"("measure", "sentAt");
CREATE INDEX "limit_use_agent_measure_sentAt_idx" ON "limit_use"("agent", "measure", "sentAt");
CREATE INDEX "limit_use_runId_measure_sentAt_idx" ON "limit_use"("runId", "measure", "sentAt");

CREATE TABLE "limit_total" (
    "scope" TEXT NOT NULL,
    "measure" TEXT NOT NULL,
    "windowSeconds" DOUBLE PRECISION NOT NULL,
    "total" DECIMAL NOT NULL,
    "since" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "limit_total_pkey" PRIMARY KEY ("scope","measure","windowSeconds")
);

-- Keys outlive their runs
CREATE TABLE "spent_key" (
    "key" TEXT NOT NULL,
    "prunedAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "spent_key_pkey" PRIMARY KEY ("key")
);

-- Deliveries and backtests become jobs on their row's id
ALTER TABLE "delivery" DROP COLUMN "executor";
ALTER TABLE "delivery" RENAME COLUMN "claimedAt" TO "startedAt";
ALTER TABLE "backtest" ADD COLUMN "request" JSON;
UPDATE "backtest" SET "status" = 'failed' WHERE "status" = 'running';
