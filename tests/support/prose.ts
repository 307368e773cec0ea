export const TASK =
  "Explain to a customer how our refund policy works: when an order can be refunded, how long the refund takes to reach their card, and what happens to the shipping fee.";

export const ON_TOPIC =
  "Our refund policy is simple. An order can be refunded within thirty days of delivery. Once we accept the refund, it takes five to ten working days to reach your card. The shipping fee is refunded too when the order arrived damaged; otherwise the customer pays the shipping fee and we refund the rest of the order.";

export const OFF_TOPIC = [
  "Sourdough begins with a lively starter, fed morning and evening until it doubles within hours. ",
  "Mix flour, water and salt, then fold the dough every half hour while bubbles gather underneath. ",
  "Bakers shape a tight ball, chill it overnight, slash its skin and bake it inside a scorching iron pot. ",
  "Jupiter's moon Europa hides a salty ocean beneath cracked ice, kept liquid by tidal flexing. ",
  "Probes flying past have photographed ridges, plumes and chaotic blocks drifting like frozen rafts. ",
  "Migrating swifts sleep while gliding, climbing at dusk and descending again before dawn breaks. ",
  "Medieval glaziers coloured cathedral windows using cobalt, copper and powdered silver nitrate. ",
  "Violin makers season spruce for decades, tapping each plate and listening to its ringing pitch. ",
];

/** On the topic of `TASK`, at about 25 tokens a line, and no two lines the same. */
export function report(lines: number) {
  return Array.from(
    { length: lines },
    (_, line) =>
      `Case ${line}: an order of ${line * 37} is refunded to the card in ${line + 3} days, with a shipping fee of ${line * 11}.\n`,
  );
}
