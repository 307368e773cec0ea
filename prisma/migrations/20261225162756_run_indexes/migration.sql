-- DropIndex
DROP INDEX "run_createdAt_idx";

-- CreateIndex
CREATE INDEX "run_createdAt_id_idx" ON "run"("createdAt", "id");

-- CreateIndex
CREATE INDEX "run_pattern_id_idx" ON "run"("pattern", "id");

-- CreateIndex
CREATE INDEX "run_labels_idx" ON "run" USING GIN ("labels");
