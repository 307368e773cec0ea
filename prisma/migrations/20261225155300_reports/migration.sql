-- AlterTable
ALTER TABLE "delegation" ADD COLUMN     "interventions" INTEGER NOT NULL DEFAULT 0;

-- CreateIndex
CREATE INDEX "delegation_startedAt_idx" ON "delegation"("startedAt");

-- CreateIndex
CREATE INDEX "delegation_outcome_startedAt_idx" ON "delegation"("outcome", "startedAt");

-- CreateIndex
CREATE INDEX "escalation_createdAt_idx" ON "escalation"("createdAt");

-- CreateIndex
CREATE INDEX "intervention_delegationId_idx" ON "intervention"("delegationId");
