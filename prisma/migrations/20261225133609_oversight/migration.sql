-- AlterTable
ALTER TABLE "call" ADD COLUMN     "approvers" JSONB NOT NULL DEFAULT '[]',
ADD COLUMN     "facts" JSONB,
ADD COLUMN     "sentAt" TIMESTAMPTZ(3);

-- AlterTable
ALTER TABLE "delegation" ADD COLUMN     "blameless" BOOLEAN NOT NULL DEFAULT false,
ADD COLUMN     "vouched" BOOLEAN NOT NULL DEFAULT false;

-- AlterTable
ALTER TABLE "escalation" ADD COLUMN     "agent" TEXT,
ADD COLUMN     "approvals" JSONB NOT NULL DEFAULT '[]',
ADD COLUMN     "claimedBy" JSONB,
ADD COLUMN     "editedArgs" JSON,
ADD COLUMN     "remindAt" TIMESTAMPTZ(3),
ADD COLUMN     "revision" INTEGER NOT NULL DEFAULT 0,
ADD COLUMN     "tool" TEXT;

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

-- CreateIndex
CREATE INDEX "limit_use_policy_limit_scope_sentAt_idx" ON "limit_use"("policy", "limit", "scope", "sentAt");

-- CreateIndex
CREATE INDEX "grant_agent_tool_expiresAt_idx" ON "grant"("agent", "tool", "expiresAt");

-- CreateIndex
CREATE INDEX "call_sentAt_id_idx" ON "call"("sentAt", "id");

-- CreateIndex
CREATE INDEX "escalation_status_remindAt_idx" ON "escalation"("status", "remindAt");
