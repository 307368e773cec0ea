ALTER TABLE "run"
  ALTER COLUMN "thresholds" DROP NOT NULL,
  ADD COLUMN "expect" JSON,
  ADD COLUMN "cachedInputTokens" DOUBLE PRECISION NOT NULL DEFAULT 0,
  ADD COLUMN "unpriced" BOOLEAN NOT NULL DEFAULT false,
  ADD COLUMN "partial" BOOLEAN NOT NULL DEFAULT false,
  ADD COLUMN "feedback" JSON;

ALTER TABLE "step" ADD COLUMN "outputSchema" JSON;

ALTER TABLE "delegation"
  DROP COLUMN "loopsFrom",
  ADD COLUMN "cachedInputTokens" DOUBLE PRECISION NOT NULL DEFAULT 0,
  ADD COLUMN "unpriced" BOOLEAN NOT NULL DEFAULT false,
  ADD COLUMN "endedAs" TEXT,
  ADD COLUMN "feedback" JSON,
  ADD COLUMN "thresholds" TEXT NOT NULL DEFAULT 'default',
  ADD COLUMN "recentCalls" TEXT[] DEFAULT ARRAY[]::TEXT[],
  ADD COLUMN "mostRepeats" INTEGER NOT NULL DEFAULT 0,
  ADD COLUMN "stalledMs" DOUBLE PRECISION NOT NULL DEFAULT 0,
  ADD COLUMN "stalledTokens" DOUBLE PRECISION NOT NULL DEFAULT 0,
  ADD COLUMN "extensions" INTEGER NOT NULL DEFAULT 0,
  ADD COLUMN "observedReasons" TEXT[] DEFAULT ARRAY[]::TEXT[],
  ADD COLUMN "shortening" JSONB,
  ADD COLUMN "delayed" BOOLEAN NOT NULL DEFAULT false,
  ADD COLUMN "cutShort" BOOLEAN NOT NULL DEFAULT false,
  ADD COLUMN "faulted" BOOLEAN NOT NULL DEFAULT false;

ALTER TABLE "trust_change" ADD COLUMN "source" TEXT NOT NULL DEFAULT 'outcome';

CREATE TABLE "outage" (
    "key" TEXT NOT NULL,
    "provider" TEXT NOT NULL,
    "model" TEXT,
    "cause" TEXT NOT NULL,
    "since" TIMESTAMPTZ(3) NOT NULL,
    "retryAt" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "outage_pkey" PRIMARY KEY ("key")
);

CREATE TABLE "outage_wait" (
    "delegationId" UUID NOT NULL,
    "key" TEXT NOT NULL,
    "provider" TEXT NOT NULL,
    "since" TIMESTAMPTZ(3) NOT NULL,
    "retryAt" TIMESTAMPTZ(3) NOT NULL,
    "escalationId" UUID,

    CONSTRAINT "outage_wait_pkey" PRIMARY KEY ("delegationId")
);

CREATE INDEX "outage_wait_key_retryAt_idx" ON "outage_wait"("key", "retryAt");

ALTER TABLE "outage_wait" ADD CONSTRAINT "outage_wait_delegationId_fkey" FOREIGN KEY ("delegationId") REFERENCES "delegation"("id") ON DELETE CASCADE ON UPDATE CASCADE;

UPDATE delegation SET thresholds = run.thresholds FROM run WHERE run.id = "runId" AND run.thresholds <> 'default';

-- Tokens that cost nothing came from an agent without a price, unless it stated a price of zero.
UPDATE delegation SET unpriced = true FROM resource_version
WHERE kind = 'Agent' AND name = agent AND version = "agentVersion" AND spec -> 'price' IS NULL
  AND NOT scripted AND "inputTokens" + "outputTokens" > 0;
UPDATE run SET unpriced = true WHERE id IN (SELECT "runId" FROM delegation WHERE unpriced);

UPDATE run SET partial = true
WHERE pattern <> 'external' AND id IN (SELECT "runId" FROM delegation WHERE "wrappingUp" AND outcome = 'succeeded');

UPDATE run SET expect = agent_test.expect FROM agent_test WHERE "runId" = run.id;

-- What is known of a deleted agent must not pass to the next of its name.
CREATE TEMPORARY TABLE deleted_agent ON COMMIT DROP AS
SELECT name FROM (SELECT DISTINCT ON (name) name, spec FROM resource_version WHERE kind = 'Agent' ORDER BY name, version DESC) newest
WHERE spec IS NULL;
DELETE FROM trust WHERE agent IN (SELECT name FROM deleted_agent);
DELETE FROM trust_change WHERE agent IN (SELECT name FROM deleted_agent);
DELETE FROM agent_test WHERE agent IN (SELECT name FROM deleted_agent);
