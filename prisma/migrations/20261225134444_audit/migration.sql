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

-- CreateIndex
CREATE UNIQUE INDEX "audit_entry_id_key" ON "audit_entry"("id");

-- CreateIndex
CREATE INDEX "audit_entry_seq_arrival_idx" ON "audit_entry"("seq", "arrival");

-- CreateIndex
CREATE INDEX "audit_entry_runId_idx" ON "audit_entry"("runId");
