import type { Decision } from "@/server/contract/escalations";
import { reviewNote } from "@/server/rules/notes";
import { updateDelegation } from "@/server/store/delegations";
import { failWork } from "../run/finish";
import { deliver } from "../supervise/review";
import { instruct, type Work } from "../work/work";
import { rejection } from "./stuck";

export async function decideReview(work: Work, { decision, output, comment }: Decision): Promise<void> {
  const { change, delegation } = work;
  if (decision === "approve") return deliver(work, output ?? delegation.answer ?? "");
  if (decision === "reject") return failWork(work, rejection(comment));
  await updateDelegation(change.tx, delegation, { heldFor: null, answer: null });
  await instruct(change, delegation, "review", reviewNote(comment));
}
