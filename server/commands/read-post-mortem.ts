import type { PostMortem } from "@/server/contract/post-mortem";
import { postMortemOf } from "@/server/rules/report/post-mortem";
import { readRunRecord } from "@/server/store/reports/run-record";

export async function readPostMortem(runId: string): Promise<PostMortem> {
  return postMortemOf(await readRunRecord(runId));
}
