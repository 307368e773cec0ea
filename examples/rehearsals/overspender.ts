import { wasAskedToWrapUp } from "../agents/cues";
import type { Script } from "../agents/script";

const GOODS = ["grinder", "kettle", "milk jug", "tamper", "filter", "scale", "cup", "saucer", "teapot", "spoon"];

/** It stays on the subject, so that only the count of tokens is wrong with it. */
const CATALOGUE = GOODS.map(
  (item) =>
    `Suppose that the customer returns a ${item}. The shop's policy for a ${item} sets a deadline of thirty days, after which no refund is due. ` +
    `Before the deadline, the refund for the ${item} goes to the customer's card, and the postage depends on its condition.\n\n`,
).join("");

export const overspender: Script = {
  agent: { name: "sample-overspender", description: "Never stops talking, even when it is asked to wrap up." },
  reply: (conversation) => ({
    text: wasAskedToWrapUp(conversation) ? `Of course. Just a few more cases.\n\n${CATALOGUE}` : CATALOGUE,
    speed: 2,
  }),
};
