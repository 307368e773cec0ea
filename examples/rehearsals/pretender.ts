import { wasCorrected } from "../agents/cues";
import { describeOrder, findOrder } from "../agents/find-order";
import type { Script } from "../agents/script";

const PRETENCE = `{"name": "shop_lookup_order", "arguments": {"order": "1043"}}

Order 1043 is on its way, and will arrive tomorrow.`;

export const pretender: Script = {
  agent: {
    name: "sample-pretender",
    description: "Writes a call as text and makes up its result, until it is corrected.",
    tools: ["shop_lookup_order"],
  },
  reply(conversation) {
    if (!wasCorrected(conversation)) return { text: PRETENCE };
    const found = findOrder(conversation);
    return "reply" in found ? found.reply : { text: describeOrder(found.order) };
  },
};
