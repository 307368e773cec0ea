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

-- CreateIndex
CREATE INDEX "delivery_status_dueAt_idx" ON "delivery"("status", "dueAt");

-- CreateIndex
CREATE INDEX "delivery_notifier_id_idx" ON "delivery"("notifier", "id");

-- CreateIndex
CREATE INDEX "delivery_escalationId_idx" ON "delivery"("escalationId");

-- AddForeignKey
ALTER TABLE "delivery" ADD CONSTRAINT "delivery_escalationId_fkey" FOREIGN KEY ("escalationId") REFERENCES "escalation"("id") ON DELETE CASCADE ON UPDATE CASCADE;
