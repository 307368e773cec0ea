-- CreateTable
CREATE TABLE "backtest" (
    "id" UUID NOT NULL,
    "status" TEXT NOT NULL,
    "report" JSON NOT NULL,
    "updatedAt" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "backtest_pkey" PRIMARY KEY ("id")
);
