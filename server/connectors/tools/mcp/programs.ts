import type { ToolConnector } from "@/server/contract/connections";

export const PROGRAMS_OFF = "starts a program, which is off until Watchbill is started with WATCHBILL_ALLOW_STDIO=1";

let allowed = false;

export function allowPrograms(allow: boolean): void {
  allowed = allow;
}

export function isForbiddenProgram(connector: ToolConnector): boolean {
  return !allowed && connector.type === "mcp" && connector.command !== undefined;
}
