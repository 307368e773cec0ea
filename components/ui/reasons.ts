import type { Reason } from "@/server/contract/outcomes";

export const REASON_WORDS: Record<Reason, string> = {
  timeout: "Out of time",
  idle: "Went silent",
  budget_exceeded: "Over budget",
  quality_below_threshold: "Low quality",
  off_topic: "Off topic",
  loop: "In a loop",
  no_progress: "No progress",
  invalid_answer: "Invalid answer",
  cycle: "Circular hand-off",
  depth_exceeded: "Chain too deep",
  blocked: "Blocked by policy",
  rejected: "Rejected by a person",
  operator: "An operator's choice",
  agent_error: "Agent error",
  tool_error: "Tool error",
  no_agent: "No agent",
  incomplete: "Incomplete answer",
  quarantined: "Quarantined",
  template_error: "Missing template value",
  internal_error: "Internal error",
};
