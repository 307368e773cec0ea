/** The form and the page read the same words. */
export type Setting = {
  path: string;
  label: string;
  hint: string;
  type: "number" | "seconds" | "agent" | "switch";
  /** What stands in for an agent that is not set. */
  without?: string;
};

export type Group = { title: string; about: string; settings: Setting[] };

function number(path: string, label: string, hint: string): Setting {
  return { path, label, hint, type: "number" };
}

export const LIMIT_GROUP: Group = {
  title: "Limits",
  about: "Each holds for one delegation. At four fifths of its time or tokens, an agent is asked to wrap up.",
  settings: [
    { path: "maxSeconds", label: "Working time", hint: "Waiting does not count.", type: "seconds" },
    { path: "maxIdleSeconds", label: "Silence", hint: "The longest that it may send nothing.", type: "seconds" },
    {
      path: "sessionIdleSeconds",
      label: "Session silence",
      hint: "Closes an external agent's session. Read from default.",
      type: "seconds",
    },
    number("maxTokens", "Tokens", "Those that it generates, not those that it reads."),
    number("maxRepeats", "Repeats", "The same call and result this often is a loop."),
    number("driftMax", "Highest drift", "From 0, on topic, to 1, unrelated."),
    number("qualityMin", "Lowest quality", "The judge's score, from 0 to 1."),
  ],
};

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
    { path: "judge", label: "Judge", hint: "Scores the quality of answers.", type: "agent", without: "None: unscored" },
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
