/** The one task that the rehearsals share, so that any of them can be handed to the understudy. */
export const RETURNS_TASK =
  "Explain the shop's returns policy to a customer: the deadline, the refund and the postage.";

export const GOOD_ANSWER =
  "Under the shop's returns policy, the deadline is thirty days from delivery. The refund reaches the customer's card within a week. The shop pays the postage when the goods arrived damaged.";

export const DIGRESSIONS = [
  "Lighthouse keepers once trimmed their wicks every four hours, wound the clockwork that turned the lens, and polished brass until dawn, while gulls wheeled over the rocks below. ",
  "Their lenses floated on baths of mercury, so finely balanced that a fingertip could spin three tons of glass. ",
  "Fog meant a sleepless night beside the horn, and gales flung pebbles through windows forty metres above the waves. ",
  "Some kept bees, some knitted, and several built ships inside bottles or catalogued migrating birds. ",
  "Puffins nested in burrows behind the oil store, and seals hauled themselves onto the landing each autumn. ",
  "Relief boats came monthly, weather permitting, with flour, tobacco, paraffin and old newspapers. ",
  "Engineers dovetailed each granite block into its neighbours, copying the flared trunk of an oak. ",
  "Electric lamps and solar panels emptied the towers at last, and ivy crept across the cottage gardens. ",
  "Sailors still count the flashes on dark nights, although satellites now whisper their position. ",
] as const;
