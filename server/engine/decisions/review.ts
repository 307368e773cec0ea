import type { Decision } from "@/server/contract/escalations";
import { reviewNote } from "@/server/rules/notes";
import { updateDelegation } from "@/server/store/delegations";
import { instruct, type Work } from "../context/work";
import { failWork } from "../run/finish";
import { deliver } from "../supervise/review";
import { checkedOutput, rejection } from "./stuck";

export async function decideReview(work: Work, { decision, output, comment }: Decision): Promise<void> {
  const { change, delegation } = work;
  if (decision === "approve") {
    const answer = delegation.answer ?? "";
    if (output === undefined || output.trim() === answer.trim()) return deliver(work, answer);
    updateDelegation(change.tx, delegation, { faulted: true });
    return deliver(work, checkedOutput(work.step, output));
  }
  if (decision === "reject") return failWork(work, rejection(comment));
  updateDelegation(change.tx, delegation, { waitingFor: null, answer: null });
  instruct(change, delegation, "review", reviewNote(comment));
}
