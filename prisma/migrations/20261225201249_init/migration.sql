-- CreateTable
CREATE TABLE "agent_test" (
    "agent" TEXT NOT NULL,
    "capability" TEXT NOT NULL,
    "round" INTEGER NOT NULL,
    "position" INTEGER NOT NULL,
    "name" TEXT NOT NULL,
    "expect" JSON NOT NULL,
    "agentVersion" INTEGER NOT NULL,
    "runId" UUID NOT NULL,

    CONSTRAINT "agent_test_pkey" PRIMARY KEY ("agent","capability","round","position")
);

-- CreateTable
CREATE TABLE "audit_entry" (
    "arrival" BIGSERIAL NOT NULL,
    "id" UUID NOT NULL,
    "at" TIMESTAMPTZ(3) NOT NULL,
    "action" TEXT NOT NULL,
    "actorId" TEXT,
    "actorName" TEXT,
    "runId" UUID,
    "subject" TEXT,
    "details" JSON NOT NULL,
    "salt" TEXT NOT NULL,
    "digest" TEXT NOT NULL,
    "redacted" BOOLEAN NOT NULL DEFAULT false,
    "rewrote" JSON,
    "proof" TEXT,
    "seq" INTEGER,
    "previous" TEXT,
    "hash" TEXT,

    CONSTRAINT "audit_entry_pkey" PRIMARY KEY ("arrival")
);

-- CreateTable
CREATE TABLE "auth_user" (
    "id" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "email" TEXT NOT NULL,
    "emailVerified" BOOLEAN NOT NULL DEFAULT false,
    "image" TEXT,
    "role" TEXT NOT NULL,
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "updatedAt" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "auth_user_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "auth_session" (
    "id" TEXT NOT NULL,
    "token" TEXT NOT NULL,
    "userId" TEXT NOT NULL,
    "ipAddress" TEXT,
    "userAgent" TEXT,
    "expiresAt" TIMESTAMPTZ(3) NOT NULL,
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "updatedAt" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "auth_session_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "auth_account" (
    "id" TEXT NOT NULL,
    "accountId" TEXT NOT NULL,
    "providerId" TEXT NOT NULL,
    "userId" TEXT NOT NULL,
    "password" TEXT,
    "accessToken" TEXT,
    "refreshToken" TEXT,
    "idToken" TEXT,
    "scope" TEXT,
    "accessTokenExpiresAt" TIMESTAMPTZ(3),
    "refreshTokenExpiresAt" TIMESTAMPTZ(3),
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "updatedAt" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "auth_account_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "auth_verification" (
    "id" TEXT NOT NULL,
    "identifier" TEXT NOT NULL,
    "value" TEXT NOT NULL,
    "expiresAt" TIMESTAMPTZ(3) NOT NULL,
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "updatedAt" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "auth_verification_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "auth_token" (
    "id" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "start" TEXT NOT NULL,
    "key" TEXT NOT NULL,
    "referenceId" TEXT NOT NULL,
    "metadata" TEXT NOT NULL,
    "lastRequest" TIMESTAMPTZ(3),
    "expiresAt" TIMESTAMPTZ(3),
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "auth_token_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "auth_login_attempt" (
    "key" TEXT NOT NULL,
    "count" INTEGER NOT NULL,
    "resetsAt" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "auth_login_attempt_pkey" PRIMARY KEY ("key")
);

-- CreateTable
CREATE TABLE "backtest" (
    "id" UUID NOT NULL,
    "status" TEXT NOT NULL,
    "report" JSON NOT NULL,
    "updatedAt" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "backtest_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "invitation" (
    "id" UUID NOT NULL,
    "email" TEXT NOT NULL,
    "role" TEXT NOT NULL,
    "tokenHash" TEXT NOT NULL,
    "invitedBy" JSONB NOT NULL,
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "expiresAt" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "invitation_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "delivery" (
    "id" UUID NOT NULL,
    "notifier" TEXT NOT NULL,
    "type" TEXT NOT NULL,
    "escalationId" UUID,
    "status" TEXT NOT NULL,
    "note" TEXT,
    "dueAt" TIMESTAMPTZ(3),
    "failures" INTEGER NOT NULL DEFAULT 0,
    "attempts" JSONB NOT NULL DEFAULT '[]',
    "epoch" INTEGER NOT NULL DEFAULT 0,
    "executor" TEXT,
    "claimedAt" TIMESTAMPTZ(3),
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "delivery_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "limit_use" (
    "callId" UUID NOT NULL,
    "policy" TEXT NOT NULL,
    "limit" TEXT NOT NULL,
    "scope" TEXT NOT NULL,
    "amount" DOUBLE PRECISION NOT NULL,
    "place" BIGSERIAL NOT NULL,
    "sentAt" TIMESTAMPTZ(3),

    CONSTRAINT "limit_use_pkey" PRIMARY KEY ("callId","policy","limit")
);

-- CreateTable
CREATE TABLE "grant" (
    "id" UUID NOT NULL,
    "runId" UUID NOT NULL,
    "agent" TEXT NOT NULL,
    "tool" TEXT NOT NULL,
    "args" JSON NOT NULL,
    "vary" TEXT[],
    "rules" TEXT[],
    "createdBy" JSONB NOT NULL,
    "createdAt" TIMESTAMPTZ(3) NOT NULL,
    "expiresAt" TIMESTAMPTZ(3) NOT NULL,
    "revokedBy" JSONB,
    "revokedAt" TIMESTAMPTZ(3),

    CONSTRAINT "grant_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "hold" (
    "target" TEXT NOT NULL,
    "reason" TEXT NOT NULL,
    "createdBy" JSONB NOT NULL,
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "hold_pkey" PRIMARY KEY ("target")
);

-- CreateTable
CREATE TABLE "resource_version" (
    "revision" SERIAL NOT NULL,
    "kind" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "version" INTEGER NOT NULL,
    "spec" JSON,
    "createdBy" JSONB NOT NULL,
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "resource_version_pkey" PRIMARY KEY ("revision")
);

-- CreateTable
CREATE TABLE "secret" (
    "name" TEXT NOT NULL,
    "ciphertext" TEXT NOT NULL,
    "updatedBy" JSONB NOT NULL,
    "updatedAt" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "secret_pkey" PRIMARY KEY ("name")
);

-- CreateTable
CREATE TABLE "run" (
    "id" UUID NOT NULL,
    "pattern" TEXT NOT NULL,
    "status" TEXT NOT NULL,
    "task" TEXT NOT NULL,
    "request" JSON NOT NULL,
    "idempotencyKey" TEXT,
    "session" TEXT,
    "priority" INTEGER NOT NULL,
    "labels" JSONB NOT NULL,
    "revision" INTEGER NOT NULL,
    "thresholds" TEXT NOT NULL,
    "budget" JSONB,
    "cancelling" BOOLEAN NOT NULL DEFAULT false,
    "retriedAtStage" INTEGER NOT NULL DEFAULT 0,
    "blackboardKeys" INTEGER NOT NULL DEFAULT 0,
    "stage" INTEGER NOT NULL DEFAULT -1,
    "stageSteps" INTEGER NOT NULL DEFAULT 0,
    "concurrency" INTEGER NOT NULL DEFAULT 1,
    "maxFailures" INTEGER NOT NULL DEFAULT 0,
    "output" TEXT,
    "result" JSON,
    "failure" JSONB,
    "inputTokens" DOUBLE PRECISION NOT NULL DEFAULT 0,
    "outputTokens" DOUBLE PRECISION NOT NULL DEFAULT 0,
    "usd" DOUBLE PRECISION NOT NULL DEFAULT 0,
    "estimated" BOOLEAN NOT NULL DEFAULT false,
    "lastSeq" INTEGER NOT NULL DEFAULT 0,
    "createdBy" JSONB NOT NULL,
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "completedAt" TIMESTAMPTZ(3),

    CONSTRAINT "run_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "step" (
    "id" UUID NOT NULL,
    "runId" UUID NOT NULL,
    "stage" INTEGER NOT NULL,
    "position" INTEGER NOT NULL,
    "name" TEXT,
    "agent" TEXT,
    "capability" TEXT,
    "task" TEXT NOT NULL,
    "reviewed" BOOLEAN NOT NULL,
    "steering" TEXT[],
    "role" TEXT NOT NULL,
    "pinned" BOOLEAN NOT NULL,
    "resumed" BOOLEAN NOT NULL,
    "call" JSON,
    "ruling" JSONB,
    "trust" DOUBLE PRECISION,
    "rootId" UUID NOT NULL,
    "callId" UUID,
    "lineage" UUID[],
    "chain" TEXT[],
    "need" JSONB,
    "classifyingAt" TIMESTAMPTZ(3),
    "redirects" INTEGER NOT NULL,
    "intervened" BOOLEAN NOT NULL,
    "status" TEXT NOT NULL,
    "output" TEXT,
    "failure" JSONB,
    "doneBy" TEXT,

    CONSTRAINT "step_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "delegation" (
    "id" UUID NOT NULL,
    "runId" UUID NOT NULL,
    "inputTokens" DOUBLE PRECISION NOT NULL DEFAULT 0,
    "outputTokens" DOUBLE PRECISION NOT NULL DEFAULT 0,
    "usd" DOUBLE PRECISION NOT NULL DEFAULT 0,
    "interventions" INTEGER NOT NULL DEFAULT 0,
    "estimated" BOOLEAN NOT NULL DEFAULT false,
    "scripted" BOOLEAN NOT NULL,
    "agent" TEXT NOT NULL,
    "pattern" TEXT NOT NULL,
    "capability" TEXT,
    "startedAt" TIMESTAMPTZ(3),
    "completedAt" TIMESTAMPTZ(3),
    "outcome" TEXT,
    "failure" JSONB,
    "stepId" UUID NOT NULL,
    "parentId" UUID,
    "replacesId" UUID,
    "agentVersion" INTEGER NOT NULL,
    "revision" INTEGER NOT NULL,
    "state" TEXT NOT NULL,
    "heldFor" TEXT,
    "queueAt" TIMESTAMPTZ(3) NOT NULL,
    "epoch" INTEGER NOT NULL DEFAULT 0,
    "executor" TEXT,
    "leasedAt" TIMESTAMPTZ(3),
    "turnCount" INTEGER NOT NULL DEFAULT 0,
    "openTurn" INTEGER,
    "setbacks" INTEGER NOT NULL DEFAULT 0,
    "notes" TEXT[] DEFAULT ARRAY[]::TEXT[],
    "answer" TEXT,
    "answerCleared" BOOLEAN NOT NULL DEFAULT false,
    "corrections" INTEGER NOT NULL DEFAULT 0,
    "loopsFrom" INTEGER NOT NULL DEFAULT 0,
    "wrappingUp" BOOLEAN NOT NULL DEFAULT false,
    "vouched" BOOLEAN NOT NULL DEFAULT false,
    "blameless" BOOLEAN NOT NULL DEFAULT false,
    "workedMs" DOUBLE PRECISION NOT NULL DEFAULT 0,
    "drift" DOUBLE PRECISION,
    "quality" DOUBLE PRECISION,
    "reservedTokens" DOUBLE PRECISION NOT NULL DEFAULT 0,
    "reservedUsd" DOUBLE PRECISION NOT NULL DEFAULT 0,
    "gatedAt" TIMESTAMPTZ(3),
    "remote" JSONB,
    "recallAt" TIMESTAMPTZ(3),

    CONSTRAINT "delegation_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "turn" (
    "delegationId" UUID NOT NULL,
    "number" INTEGER NOT NULL,
    "notes" TEXT[],
    "text" TEXT NOT NULL,
    "opaque" JSON,

    CONSTRAINT "turn_pkey" PRIMARY KEY ("delegationId","number")
);

-- CreateTable
CREATE TABLE "call" (
    "id" UUID NOT NULL,
    "runId" UUID NOT NULL,
    "delegationId" UUID NOT NULL,
    "rootStepId" UUID NOT NULL,
    "turn" INTEGER NOT NULL,
    "position" INTEGER NOT NULL,
    "providerId" TEXT NOT NULL,
    "opaque" JSON,
    "tool" TEXT NOT NULL,
    "effect" TEXT NOT NULL,
    "proposedArgs" JSON,
    "args" JSON,
    "status" TEXT NOT NULL,
    "judgement" JSON,
    "escalated" BOOLEAN NOT NULL DEFAULT false,
    "comment" TEXT,
    "attempts" INTEGER NOT NULL DEFAULT 0,
    "sentAt" TIMESTAMPTZ(3),
    "approvers" JSONB NOT NULL DEFAULT '[]',
    "facts" JSONB,
    "result" TEXT,
    "askedAs" TEXT,
    "gist" INTEGER,
    "claimKey" TEXT,
    "output" JSON,

    CONSTRAINT "call_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "escalation" (
    "id" UUID NOT NULL,
    "runId" UUID NOT NULL,
    "stepId" UUID,
    "delegationId" UUID,
    "callId" UUID,
    "kind" TEXT NOT NULL,
    "status" TEXT NOT NULL,
    "reason" TEXT NOT NULL,
    "evidence" JSON NOT NULL,
    "agent" TEXT,
    "tool" TEXT,
    "editedArgs" JSON,
    "revision" INTEGER NOT NULL DEFAULT 0,
    "approvals" JSONB NOT NULL DEFAULT '[]',
    "claimedBy" JSONB,
    "remindAt" TIMESTAMPTZ(3),
    "decision" JSON,
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "expiresAt" TIMESTAMPTZ(3),
    "closedAt" TIMESTAMPTZ(3),

    CONSTRAINT "escalation_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "event" (
    "runId" UUID NOT NULL,
    "seq" INTEGER NOT NULL,
    "type" TEXT NOT NULL,
    "at" TIMESTAMPTZ(3) NOT NULL,
    "delegationId" UUID,
    "data" JSON NOT NULL,

    CONSTRAINT "event_pkey" PRIMARY KEY ("runId","seq")
);

-- CreateTable
CREATE TABLE "blackboard_entry" (
    "runId" UUID NOT NULL,
    "key" TEXT NOT NULL,
    "version" INTEGER NOT NULL,
    "value" JSON NOT NULL,
    "by" TEXT NOT NULL,
    "delegationId" UUID,
    "at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "blackboard_entry_pkey" PRIMARY KEY ("runId","key","version")
);

-- CreateTable
CREATE TABLE "run_template" (
    "name" TEXT NOT NULL,
    "request" JSON NOT NULL,
    "updatedBy" JSONB NOT NULL,
    "updatedAt" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "run_template_pkey" PRIMARY KEY ("name")
);

-- CreateTable
CREATE TABLE "setting" (
    "key" TEXT NOT NULL,
    "value" TEXT NOT NULL,

    CONSTRAINT "setting_pkey" PRIMARY KEY ("key")
);

-- CreateTable
CREATE TABLE "run_words" (
    "runId" UUID NOT NULL,
    "words" tsvector NOT NULL,

    CONSTRAINT "run_words_pkey" PRIMARY KEY ("runId")
);

-- CreateTable
CREATE TABLE "run_label" (
    "runId" UUID NOT NULL,
    "key" TEXT NOT NULL,
    "value" TEXT NOT NULL,

    CONSTRAINT "run_label_pkey" PRIMARY KEY ("runId","key")
);

-- CreateTable
CREATE TABLE "intervention" (
    "id" UUID NOT NULL,
    "runId" UUID NOT NULL,
    "stepId" UUID NOT NULL,
    "delegationId" UUID NOT NULL,
    "agent" TEXT NOT NULL,
    "reason" TEXT NOT NULL,
    "message" TEXT NOT NULL,
    "observed" DOUBLE PRECISION,
    "threshold" DOUBLE PRECISION,
    "action" TEXT NOT NULL,
    "result" TEXT,
    "observedAfter" DOUBLE PRECISION,
    "tokensBefore" DOUBLE PRECISION NOT NULL,
    "tokens" DOUBLE PRECISION,
    "at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "intervention_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "trust" (
    "agent" TEXT NOT NULL,
    "capability" TEXT NOT NULL,
    "record" JSONB,

    CONSTRAINT "trust_pkey" PRIMARY KEY ("agent","capability")
);

-- CreateTable
CREATE TABLE "trust_change" (
    "delegationId" UUID NOT NULL,
    "runId" UUID NOT NULL,
    "agent" TEXT NOT NULL,
    "capability" TEXT NOT NULL,
    "succeeded" BOOLEAN NOT NULL,
    "quality" DOUBLE PRECISION,
    "before" DOUBLE PRECISION NOT NULL,
    "score" DOUBLE PRECISION NOT NULL,
    "samples" INTEGER NOT NULL,
    "at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "trust_change_pkey" PRIMARY KEY ("delegationId")
);

-- CreateIndex
CREATE UNIQUE INDEX "audit_entry_id_key" ON "audit_entry"("id");

-- CreateIndex
CREATE INDEX "audit_entry_seq_arrival_idx" ON "audit_entry"("seq", "arrival");

-- CreateIndex
CREATE INDEX "audit_entry_runId_idx" ON "audit_entry"("runId");

-- CreateIndex
CREATE UNIQUE INDEX "auth_user_email_key" ON "auth_user"("email");

-- CreateIndex
CREATE UNIQUE INDEX "auth_session_token_key" ON "auth_session"("token");

-- CreateIndex
CREATE INDEX "auth_session_userId_idx" ON "auth_session"("userId");

-- CreateIndex
CREATE INDEX "auth_account_userId_idx" ON "auth_account"("userId");

-- CreateIndex
CREATE UNIQUE INDEX "auth_token_key_key" ON "auth_token"("key");

-- CreateIndex
CREATE INDEX "auth_token_referenceId_idx" ON "auth_token"("referenceId");

-- CreateIndex
CREATE UNIQUE INDEX "invitation_email_key" ON "invitation"("email");

-- CreateIndex
CREATE UNIQUE INDEX "invitation_tokenHash_key" ON "invitation"("tokenHash");

-- CreateIndex
CREATE INDEX "delivery_status_dueAt_idx" ON "delivery"("status", "dueAt");

-- CreateIndex
CREATE INDEX "delivery_notifier_id_idx" ON "delivery"("notifier", "id");

-- CreateIndex
CREATE INDEX "delivery_escalationId_idx" ON "delivery"("escalationId");

-- CreateIndex
CREATE INDEX "limit_use_policy_limit_scope_sentAt_idx" ON "limit_use"("policy", "limit", "scope", "sentAt");

-- CreateIndex
CREATE INDEX "grant_agent_tool_expiresAt_idx" ON "grant"("agent", "tool", "expiresAt");

-- CreateIndex
CREATE UNIQUE INDEX "resource_version_kind_name_version_key" ON "resource_version"("kind", "name", "version");

-- CreateIndex
CREATE UNIQUE INDEX "run_idempotencyKey_key" ON "run"("idempotencyKey");

-- CreateIndex
CREATE UNIQUE INDEX "run_session_key" ON "run"("session");

-- CreateIndex
CREATE INDEX "run_status_id_idx" ON "run"("status", "id");

-- CreateIndex
CREATE INDEX "run_createdAt_id_idx" ON "run"("createdAt", "id");

-- CreateIndex
CREATE INDEX "run_pattern_id_idx" ON "run"("pattern", "id");

-- CreateIndex
CREATE INDEX "step_runId_stage_status_position_idx" ON "step"("runId", "stage", "status", "position");

-- CreateIndex
CREATE INDEX "step_classifyingAt_idx" ON "step"("classifyingAt");

-- CreateIndex
CREATE INDEX "delegation_runId_state_idx" ON "delegation"("runId", "state");

-- CreateIndex
CREATE INDEX "delegation_stepId_idx" ON "delegation"("stepId");

-- CreateIndex
CREATE INDEX "delegation_state_agent_queueAt_idx" ON "delegation"("state", "agent", "queueAt");

-- CreateIndex
CREATE INDEX "delegation_agent_runId_idx" ON "delegation"("agent", "runId");

-- CreateIndex
CREATE INDEX "delegation_agent_gatedAt_idx" ON "delegation"("agent", "gatedAt");

-- CreateIndex
CREATE INDEX "delegation_recallAt_idx" ON "delegation"("recallAt");

-- CreateIndex
CREATE INDEX "delegation_startedAt_idx" ON "delegation"("startedAt");

-- CreateIndex
CREATE INDEX "delegation_outcome_startedAt_idx" ON "delegation"("outcome", "startedAt");

-- CreateIndex
CREATE UNIQUE INDEX "call_askedAs_key" ON "call"("askedAs");

-- CreateIndex
CREATE INDEX "call_runId_rootStepId_idx" ON "call"("runId", "rootStepId");

-- CreateIndex
CREATE INDEX "call_delegationId_gist_id_idx" ON "call"("delegationId", "gist", "id");

-- CreateIndex
CREATE INDEX "call_sentAt_id_idx" ON "call"("sentAt", "id");

-- CreateIndex
CREATE UNIQUE INDEX "call_delegationId_turn_position_key" ON "call"("delegationId", "turn", "position");

-- CreateIndex
CREATE INDEX "escalation_status_id_idx" ON "escalation"("status", "id");

-- CreateIndex
CREATE INDEX "escalation_status_expiresAt_idx" ON "escalation"("status", "expiresAt");

-- CreateIndex
CREATE INDEX "escalation_status_remindAt_idx" ON "escalation"("status", "remindAt");

-- CreateIndex
CREATE INDEX "escalation_createdAt_idx" ON "escalation"("createdAt");

-- CreateIndex
CREATE INDEX "escalation_runId_status_idx" ON "escalation"("runId", "status");

-- CreateIndex
CREATE INDEX "escalation_callId_idx" ON "escalation"("callId");

-- CreateIndex
CREATE INDEX "event_delegationId_seq_idx" ON "event"("delegationId", "seq");

-- CreateIndex
CREATE INDEX "run_words_words_idx" ON "run_words" USING GIN ("words");

-- CreateIndex
CREATE INDEX "run_label_key_value_runId_idx" ON "run_label"("key", "value", "runId");

-- CreateIndex
CREATE INDEX "intervention_runId_stepId_idx" ON "intervention"("runId", "stepId");

-- CreateIndex
CREATE INDEX "intervention_delegationId_idx" ON "intervention"("delegationId");

-- CreateIndex
CREATE INDEX "trust_change_agent_at_delegationId_idx" ON "trust_change"("agent", "at", "delegationId");

-- CreateIndex
CREATE INDEX "trust_change_agent_capability_at_idx" ON "trust_change"("agent", "capability", "at");

-- AddForeignKey
ALTER TABLE "auth_session" ADD CONSTRAINT "auth_session_userId_fkey" FOREIGN KEY ("userId") REFERENCES "auth_user"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "auth_account" ADD CONSTRAINT "auth_account_userId_fkey" FOREIGN KEY ("userId") REFERENCES "auth_user"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "delivery" ADD CONSTRAINT "delivery_escalationId_fkey" FOREIGN KEY ("escalationId") REFERENCES "escalation"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "step" ADD CONSTRAINT "step_runId_fkey" FOREIGN KEY ("runId") REFERENCES "run"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "delegation" ADD CONSTRAINT "delegation_runId_fkey" FOREIGN KEY ("runId") REFERENCES "run"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "delegation" ADD CONSTRAINT "delegation_stepId_fkey" FOREIGN KEY ("stepId") REFERENCES "step"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "turn" ADD CONSTRAINT "turn_delegationId_fkey" FOREIGN KEY ("delegationId") REFERENCES "delegation"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "call" ADD CONSTRAINT "call_runId_fkey" FOREIGN KEY ("runId") REFERENCES "run"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "call" ADD CONSTRAINT "call_delegationId_fkey" FOREIGN KEY ("delegationId") REFERENCES "delegation"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "escalation" ADD CONSTRAINT "escalation_runId_fkey" FOREIGN KEY ("runId") REFERENCES "run"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "escalation" ADD CONSTRAINT "escalation_callId_fkey" FOREIGN KEY ("callId") REFERENCES "call"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "event" ADD CONSTRAINT "event_runId_fkey" FOREIGN KEY ("runId") REFERENCES "run"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "blackboard_entry" ADD CONSTRAINT "blackboard_entry_runId_fkey" FOREIGN KEY ("runId") REFERENCES "run"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "run_words" ADD CONSTRAINT "run_words_runId_fkey" FOREIGN KEY ("runId") REFERENCES "run"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "run_label" ADD CONSTRAINT "run_label_runId_fkey" FOREIGN KEY ("runId") REFERENCES "run"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "intervention" ADD CONSTRAINT "intervention_runId_fkey" FOREIGN KEY ("runId") REFERENCES "run"("id") ON DELETE CASCADE ON UPDATE CASCADE;
