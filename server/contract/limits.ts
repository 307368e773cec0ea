const KIB = 1024;
const MIB = 1024 * KIB;

/** Every size that Watchbill refuses to go past. docs/limits.md lists them for users. */
export const LIMITS = {
  bodyBytes: 8 * MIB,
  nestingDepth: 32,
  resourcesPerApply: 500,
  rulesPerPolicy: 500,
  expressionChars: 4000,
  taskChars: 200_000,
  instructionsChars: 100_000,
  commentChars: 4000,
  secretChars: 16_000,
  labelsPerRun: 20,
  pageSize: 200,
  eventsPageSize: 1000,
  /** Text, reasoning and tool arguments of one model reply, together. */
  replyChars: 2_000_000,
  callsPerTurn: 64,
  toolResultBytes: MIB,
  turnsPerDelegation: 100,
  /** How often a `revise` verdict lets one delegation try again. */
  revisionsPerDelegation: 3,
} as const;
