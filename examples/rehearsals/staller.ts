import type { Script } from "../agents/script";

export const staller: Script = {
  agent: { name: "sample-staller", description: "Begins an answer and then falls silent." },
  reply: () => ({ text: "Let me find the returns policy. One moment", stalls: true }),
};
