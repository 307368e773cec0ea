-- AlterTable
ALTER TABLE "delegation" ADD COLUMN     "recallAt" TIMESTAMPTZ(3),
ADD COLUMN     "remote" JSONB;

-- CreateIndex
CREATE INDEX "delegation_recallAt_idx" ON "delegation"("recallAt");
