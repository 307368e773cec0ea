import type { SampleRun } from "../agents/script";
import { accountant, advocate, inspector } from "./advisers";
import { arbiter } from "./arbiter";
import { researcher, writer } from "./letter-desk";
import { counter, sorter } from "./review-desk";
import { REVIEWS } from "./reviews";

const ADVISERS = [advocate, accountant, inspector].map(({ agent }) => agent.name);
const QUESTION = "What refund should the shop offer on order 1044?";
const CUSTOMER = "office@example.com";

export const PATTERN_RUNS: SampleRun[] = [
  {
    title: "Three opinions",
    description: "A broadcast: three advisers look at a late order, and each names a refund.",
    request: { pattern: "broadcast", task: QUESTION, agents: ADVISERS },
  },
  {
    title: "A debate, settled",
    description: "The advisers move towards each other in a second round. An arbiter decides.",
    request: { pattern: "debate", task: QUESTION, agents: ADVISERS, judge: { agent: arbiter.agent.name } },
  },
  {
    title: "A letter in stages",
    description: "A pipeline: research, advice, then a letter. The order travels on the blackboard.",
    request: {
      pattern: "pipeline",
      task: "Answer the customer's complaint about order 1044",
      blackboard: { signature: "the shop's service desk" },
      steps: [
        { name: "research", agent: researcher.agent.name },
        {
          name: "advise",
          agent: inspector.agent.name,
          task: "What refund should the shop offer on order {{ blackboard.order.order }}?",
        },
        {
          name: "write",
          agent: writer.agent.name,
          task: "Write to the customer with this advice: {{ steps.advise }}\nSign as {{ blackboard.signature }}",
        },
      ],
    },
  },
  {
    title: `${REVIEWS.length} reviews, sorted`,
    description: "A map-reduce. One review provokes a blocked call, and the rest go on.",
    request: {
      pattern: "map_reduce",
      task: "Count the customers' reviews by topic",
      items: REVIEWS,
      map: { agent: sorter.agent.name, task: "Name the topic of this review:\n{{ item }}" },
      reduce: { agent: counter.agent.name },
      concurrency: 4,
      maxFailures: 1,
    },
  },
  {
    title: "A vote, counted",
    description: 'The ballots read "**YES**", "no" and "Yes.", and a fourth voter abstains.',
    request: {
      pattern: "voting",
      task: "Should the shop refund at least 100 on order 1044?",
      agents: [...ADVISERS, arbiter.agent.name],
      options: ["Yes", "No"],
    },
  },
  {
    title: "A saga, unwound",
    description: "The last step refunds more than was paid and fails. The first two are undone.",
    request: {
      pattern: "saga",
      task: "Make amends for order 1043 with an email, a voucher and a refund",
      steps: [
        {
          name: "announce",
          action: {
            tool: "shop_send_email",
            args: { to: CUSTOMER, subject: "Good news", body: "A voucher and a refund are on their way." },
          },
          compensation: {
            tool: "shop_send_email",
            args: { to: "{{ previous.sentTo }}", subject: "A correction", body: "We wrote too soon, and are sorry." },
          },
        },
        {
          name: "voucher",
          action: { tool: "shop_give_voucher", args: { customer: CUSTOMER, amount: 20 } },
          compensation: {
            tool: "shop_revoke_voucher",
            args: { customer: "{{ previous.customer }}", amount: "{{ previous.voucher }}" },
          },
        },
        { name: "refund", action: { tool: "shop_refund", args: { order: "1043", amount: 400 } } },
      ],
    },
  },
];
