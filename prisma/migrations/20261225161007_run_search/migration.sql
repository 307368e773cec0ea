-- CreateTable
CREATE TABLE "run_words" (
    "runId" UUID NOT NULL,
    "words" tsvector NOT NULL,

    CONSTRAINT "run_words_pkey" PRIMARY KEY ("runId")
);

-- CreateIndex
CREATE INDEX "run_words_words_idx" ON "run_words" USING GIN ("words");

-- CreateIndex
CREATE INDEX "run_createdAt_idx" ON "run"("createdAt");

-- AddForeignKey
ALTER TABLE "run_words" ADD CONSTRAINT "run_words_runId_fkey" FOREIGN KEY ("runId") REFERENCES "run"("id") ON DELETE CASCADE ON UPDATE CASCADE;
