/** Each point of priority is worth this much waiting, so low priority is slower and never starved. */
export const MS_PER_PRIORITY = 30_000;
