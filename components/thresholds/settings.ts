/** The form and the page read the same words. */
export type Setting = {
  path: string;
  label: string;
  hint: string;
  type: "number" | "seconds" | "agent" | "switch";
  /** What stands in for an agent or a limit that is not set. */
  without?: string;
};

export type Group = { title: string; about: string; settings: Setting[] };

function number(path: string, label: string, hint: string): Setting {
  return { path, label, hint, type: "number" };
}

function seconds(path: string, label: string, hint: string): Setting {
  return { path, label, hint, type: "seconds" };
}

const MONITOR_GROUP: Group = {
  title: "Monitors",
  about: "Each holds for one delegation. Work that keeps getting somewhere passes them, however large it is.",
  settings: [
    seconds("maxSecondsWithoutProgress", "Time without progress", "Spent saying and finding nothing new."),
    number("maxTokensWithoutProgress", "Tokens without progress", "Generated with nothing new in them."),
    seconds("maxIdleSeconds", "Silence", "The longest that it may send nothing."),
    seconds("sessionIdleSeconds", "Session silence", "Closes an external agent's session. Read from default."),
    number("maxRepeats", "Repeats", "The same call and result this often is a loop."),
    number("driftMax", "Highest drift", "From 0, on topic, to 1, unrelated."),
    number("qualityMin", "Lowest quality", "The judge's score, from 0 to 1."),
  ],
};

const ASKING_GROUP: Group = {
  title: "Long work",
  about: "It pauses, with nothing lost, and a person is asked whether it should carry on.",
  settings: [
    { ...seconds("askAfter.seconds", "Time before asking", "Waiting does not count."), without: "Never" },
    { ...number("askAfter.tokens", "Tokens before asking", "Those that it generates."), without: "Never" },
    number("askAfter.turns", "Turns before asking", "Each reply is one turn."),
  ],
};

const HARD_LIMIT_GROUP: Group = {
  title: "Hard limits",
  about:
    "At four fifths of one an agent is asked to wrap up, and at the limit it is stopped. Each replaces the built-in time or tokens before asking.",
  settings: [
    { ...seconds("maxSeconds", "Working time", "Waiting does not count."), without: "No limit" },
    { ...number("maxTokens", "Tokens", "Those that it generates, not those that it reads."), without: "No limit" },
  ],
};

export const LIMIT_GROUPS = [MONITOR_GROUP, ASKING_GROUP, HARD_LIMIT_GROUP];

export const OBSERVE_ABOUT = "What these monitors find is recorded and shown, but not acted on.";

export const LADDER_GROUP: Group = {
  title: "Ladder",
  about: "Drift, poor quality and loops are corrected first. Then the task is redirected, and then a person is asked.",
  settings: [
    number("maxCorrections", "Corrections", "For each agent, before it is replaced."),
    number("maxRedirects", "Redirects", "Other agents to try before a person is asked."),
    number("maxDepth", "Hand-offs", "How many times in a row work may be handed on."),
  ],
};

export const ADVISOR_GROUP: Group = {
  title: "Judge, reviewer and classifier",
  about: "Agents that advise the supervisor. Their tokens count towards a run's budget.",
  settings: [
    {
      path: "judge",
      label: "Judge",
      hint: "Scores quality, and confirms drift.",
      type: "agent",
      without: "None: unscored",
    },
    number("judgeEveryTokens", "Judge every", "Tokens between scores of a long reply."),
    {
      path: "reviewer",
      label: "Reviewer",
      hint: "May approve a held output before a person is asked.",
      type: "agent",
      without: "None: a person",
    },
    {
      path: "classifier",
      label: "Classifier",
      hint: "Works out which capability a task needs.",
      type: "agent",
      without: "None: match the text",
    },
  ],
};

export const TRUST_GROUP: Group = {
  title: "Trust",
  about: "A score for each agent and capability. Under review, its calls with effects and its output need approval.",
  settings: [
    { path: "trust.enabled", label: "Keep trust", hint: "Learn from outcomes, and route by them.", type: "switch" },
    number("trust.reviewBelow", "Review below", "A lower score puts an agent under review."),
    number("trust.minSamples", "Outcomes before review", "Until then, a low score changes nothing."),
    number("trust.halfLifeDays", "Half-life in days", "An outcome this old counts half."),
    number("trust.weights.success", "Weight of success", "The share of tasks that it finished."),
    number("trust.weights.quality", "Weight of quality", "Left out while nothing is scored."),
    number("trust.weights.recency", "Weight of recency", "How lately it last succeeded."),
  ],
};

export const EMBEDDINGS_ABOUT = "An OpenAI-compatible embeddings endpoint makes the drift score sharper.";
