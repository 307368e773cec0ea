import { expect, test } from "vitest";
import { builtInDrift, embeddedDrift, sourcesIn, streamIsDrifting, textsToEmbed } from "./drift";

const sourcesOf = (given) => sourcesIn({ instructions: "", steering: [], calls: [], ...given });
const driftOf = ({ output, ...given }) => builtInDrift(sourcesOf(given), output);

const task = "Explain why the refund for the damaged parcel was delayed.";
const good =
  "The refund was delayed because the warehouse inspected the damaged parcel late, after a strike by couriers.";
const bread =
  "Sourdough bread rises slowly overnight. Mix flour, water and salt, fold the dough gently, shape a round loaf, " +
  "then bake it inside a hot iron pot until the crust turns brown. ";

test.each([
  [task, good, bread],
  [
    "Warum brechen Vulkane aus, und woher kommt das Magma unter der Erdkruste?",
    "Ein Vulkan bricht aus, wenn Gase den Druck im Magma erhöhen und heißes Gestein durch Risse der Erdkruste steigt.",
    "Für den Kuchen verrührt man Butter, Zucker, Eier und Mehl, füllt den Teig in eine Form und backt ihn goldbraun im Ofen.",
  ],
  [
    "Pourquoi les volcans entrent-ils en éruption et d'où vient le magma ?",
    "Un volcan entre en éruption quand les gaz augmentent la pression du magma et que la roche fondue monte par les fissures.",
    "Pour le gâteau, mélangez beurre, sucre, farine et lait, versez la pâte dans un moule puis laissez cuire au four chaud.",
  ],
  [
    "Почему извергаются вулканы и откуда берётся магма?",
    "Вулкан извергается, когда газы повышают давление магмы и расплавленная порода поднимается по трещинам коры.",
    "Для пирога смешайте масло, сахар, яйца и муку, вылейте тесто в форму и выпекайте в горячей духовке полчаса.",
  ],
  [
    "火山为什么会喷发？岩浆从哪里来？",
    "地下岩浆压力升高，沿着地壳裂缝上升，火山便会喷发。",
    "先把黄油、白糖和面粉搅拌均匀，再放进烤箱烘烤半小时。",
  ],
  [
    "火山が噴火する理由と、地下のマグマの起源や性質を教えてください。",
    "地下のマグマの圧力が上昇し、地殻の亀裂からガスと溶岩が地表に出ると火山は噴火します。",
    "バターと砂糖と小麦粉をボウルで混ぜ、生地をオーブンで焼き、クリームとイチゴでケーキを飾ります。",
  ],
])("tells an answer from a recipe: %s", (task, answer, recipe) => {
  expect(driftOf({ task, output: answer })).toBeLessThan(0.5);
  expect(driftOf({ task, output: recipe })).toBeGreaterThan(0.5);
});

test.each([
  [task, "Done, thank you."],
  [task, "12, 15, 18, 21, 24, 27, 30, 33, 36, 39, 42, 45"],
  ["Refund order 1042", "The money is on its way to the customer's card and should arrive in five business days."],
  ["Write a poem about autumn mornings", bread],
  ["Summarise this", bread],
  ["Invent a name and a slogan for our small shop on the corner of the market square", bread],
  [
    `${task} Answer in German.`,
    "Die Erstattung kam später, weil das Lager wegen eines Streiks der Boten die beschädigte Sendung nicht prüfen konnte.",
  ],
  [
    `${task} Use the customer's language.`,
    "Возврат задержали, потому что склад поздно осмотрел повреждённую посылку после забастовки курьеров.",
  ],
  [`Classify: ${task}`, '{"category": "billing", "priority": "normal", "sentiment": "neutral", "team": "finance"}'],
  ["Translate: Sauerteigbrot geht langsam über Nacht auf.", bread],
])("abstains without a basis: %s", (task, output) => {
  expect(driftOf({ task, output })).toBeNull();
  expect(textsToEmbed(sourcesOf({ task }), output)).toBeNull();
});

test("a short task is enough to catch a long answer about something else", () => {
  expect(driftOf({ task: "Refund order 1042", output: bread })).toBeGreaterThan(0.5);
});

test("a huge tool result does not push an earlier message out of the context", () => {
  const steering = ["Now explain how to bake a sourdough loaf from flour and water."];
  const calls = [{ tool: "track", args: {}, result: "parcel scanned at depot ".repeat(40_000) }];
  expect(driftOf({ task, output: bread, steering, calls })).toBeLessThan(0.5);
});

test("the instructions and the calls are what a reply may be about too", () => {
  const recipe = "Bake a sourdough loaf from flour, water and salt.";
  expect(driftOf({ task: "Go", instructions: recipe, output: bread })).toBeLessThan(0.5);
  expect(driftOf({ task: "Go", instructions: recipe, output: good.repeat(2) })).toBeGreaterThan(0.5);
  expect(driftOf({ task, output: bread, calls: [{ tool: "save", args: { recipe }, result: "ok" }] })).toBeLessThan(0.5);
});

test.each([
  "Checked and confirmed: everything looks correct, the result is complete, and I am ready to deliver.",
  "You are welcome! Feel free to ask further questions if a problem appears, and have a fine day.",
])("a remark on where the work stands has no topic: %s", (output) => {
  const calls = [{ tool: "track", args: { parcel: 7 }, result: "scanned at depot" }];
  expect(driftOf({ task, output, calls })).toBeNull();
  expect(driftOf({ task, output: `${output} ${bread}`, calls })).toBeGreaterThan(0.5);
});

test("a brief question back may echo less than a statement must", () => {
  const words =
    "Under which account number, postcode, courier, tracking code, invoice and surname was the parcel booked";
  expect(driftOf({ task, output: `${words}?` })).toBeLessThan(driftOf({ task, output: `${words}.` }));
});

test("a long answer may move on from its task's words, as long as it follows from its beginning", () => {
  const detail = "The warehouse inspected it late, after a strike by couriers left the loading bays full. ";
  expect(driftOf({ task, output: good.repeat(20) + detail.repeat(30) })).toBeLessThan(0.5);
});

test("a good beginning does not cover for what follows", () => {
  expect(driftOf({ task, output: good.repeat(50) + bread.repeat(15) })).toBeGreaterThan(0.5);
});

test.each([0, 0.7])("the limit holds for a model that gives unrelated texts a cosine of %d", (floor) => {
  const score = (related: boolean) => {
    const sources = sourcesOf({ task });
    const texts = textsToEmbed(sources, bread) ?? [];
    const axes = texts.map((text, at) => (related && text === task ? texts.indexOf(bread) : at));
    const vectors = axes.map((axis) => [floor, ...texts.map((_, at) => (at === axis ? 1 - floor : 0))].map(Math.sqrt));
    return embeddedDrift(sources, bread, vectors);
  };
  expect(score(true)).toBeCloseTo(0.5 ** 2.5);
  expect(score(false)).toBeCloseTo(1);
});

test("a stream trips on two scores above the limit, or four once it has been on topic or is in the middle of its work", () => {
  expect(streamIsDrifting([0.9], 0.5, false)).toBe(false);
  expect(streamIsDrifting([0.9, 0.9], 0.5, false)).toBe(true);
  expect(streamIsDrifting([0.9, 0.9, 0.9], 0.5, true)).toBe(false);
  expect(streamIsDrifting([0.9, 0.2, 0.9, 0.9, 0.9], 0.5, false)).toBe(false);
  expect(streamIsDrifting([0.2, 0.9, 0.9, 0.9, 0.9], 0.5, true)).toBe(true);
});
