-- CreateIndex
CREATE INDEX "trust_change_agent_capability_at_idx" ON "trust_change"("agent", "capability", "at");
