import type { Conversation } from "./script";

export function wasCorrected({ heard }: Conversation): boolean {
  return heard.includes("Supervisor's correction");
}

export function wasSteered({ heard }: Conversation): boolean {
  return heard.includes("Message from the operator:");
}

export function wasSentBack({ heard }: Conversation): boolean {
  return heard.includes("A reviewer sent your answer back.");
}

export function wasAskedToWrapUp({ heard }: Conversation): boolean {
  return heard.includes("Supervisor: wrap up now.");
}
