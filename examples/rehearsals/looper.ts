import { wasCorrected } from "../agents/cues";
import { describeOrder, findOrder } from "../agents/find-order";
import type { Script } from "../agents/script";

export const looper: Script = {
  agent: {
    name: "sample-looper",
    description: "Looks the same order up again and again, until it is told to stop.",
    tools: ["shop_lookup_order"],
  },
  reply(conversation) {
    const found = findOrder(conversation);
    if ("reply" in found) return found.reply;
    if (wasCorrected(conversation)) return { text: describeOrder(found.order) };
    return {
      text: "I had better look that up once more, to be quite sure.",
      calls: [{ tool: "shop_lookup_order", args: { order: found.order.order } }],
    };
  },
};
