-- AlterTable
ALTER TABLE "call" ADD COLUMN     "askedAs" TEXT,
ADD COLUMN     "claimKey" TEXT,
ADD COLUMN     "gist" INTEGER,
ADD COLUMN     "output" JSON;

-- AlterTable
ALTER TABLE "delegation" ADD COLUMN     "gatedAt" TIMESTAMPTZ(3);

-- AlterTable
ALTER TABLE "run" ADD COLUMN     "session" TEXT;

-- CreateIndex
CREATE UNIQUE INDEX "call_askedAs_key" ON "call"("askedAs");

-- CreateIndex
CREATE INDEX "call_delegationId_gist_id_idx" ON "call"("delegationId", "gist", "id");

-- CreateIndex
CREATE INDEX "delegation_agent_gatedAt_idx" ON "delegation"("agent", "gatedAt");

-- CreateIndex
CREATE UNIQUE INDEX "run_session_key" ON "run"("session");
