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
