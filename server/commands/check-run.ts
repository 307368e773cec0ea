import type { Problem } from "@/server/contract/errors";
import { runRequestSchema } from "@/server/contract/run-request";
import { requestProblems } from "@/server/rules/check-request";
import { checkInput, toProblem } from "@/server/rules/input-faults";
import { currentRegistry } from "@/server/store/registry";

/** Why starting this run would be refused. It starts nothing. */
export async function checkRun(request: unknown): Promise<Problem[]> {
  const checked = checkInput(runRequestSchema, request);
  return checked.ok ? requestProblems(checked.value, await currentRegistry()) : checked.faults.map(toProblem);
}
