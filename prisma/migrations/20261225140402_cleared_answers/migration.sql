-- AlterTable
ALTER TABLE "delegation" ADD COLUMN     "answerCleared" BOOLEAN NOT NULL DEFAULT false;
