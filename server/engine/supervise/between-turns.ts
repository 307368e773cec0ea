import { isOnlyObserved } from "@/server/rules/monitors";
import { breachesBetweenTurns } from "@/server/rules/progress";
import type { Working } from "../context/round";
import type { Progress } from "../context/work";
import { recordObserved } from "../run/interventions";
import { intervene } from "./intervene";

/** The monitors that look at a delegation before each turn. */
export async function checkBetweenTurns(work: Working, mayWrapUp: boolean): Promise<Progress> {
  const { delegation, conversation, thresholds } = work;
  const breaches = breachesBetweenTurns(delegation, conversation, thresholds, mayWrapUp);
  const observed = breaches.filter((breach) => isOnlyObserved(breach, thresholds));
  recordObserved(work, observed);
  const breach = breaches.find((each) => !observed.includes(each));
  return breach ? intervene(work, breach) : "go";
}
