import type { Decision } from "@/server/contract/escalations";
import { updateDelegation } from "@/server/store/delegations";
import { failWork } from "../run/finish";
import { instruct, type Work } from "../work/work";
import { rejection } from "./stuck";

export async function decideQuestion(work: Work, { decision, output = "", comment }: Decision): Promise<void> {
  const { change, delegation } = work;
  if (decision === "reject") return failWork(work, rejection(comment), { blameless: true });
  await updateDelegation(change.tx, delegation, { heldFor: null });
  await instruct(change, delegation, "answer", output);
}
