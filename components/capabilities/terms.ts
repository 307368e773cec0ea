import { CircleDashed, CircleOff, CircleX, Eye, type LucideIcon, PowerOff, ShieldBan, User, UserX } from "lucide-react";
import type { Gap, Holder } from "@/server/contract/capabilities";
import type { Tone } from "../ui/badge";

type Term = { word: string; icon: LucideIcon; tone: Tone };

export const GAP_TERMS: Record<Gap, Term & { meaning: string }> = {
  unheld: { word: "No holder", icon: UserX, tone: "bad", meaning: "It is asked for, and no agent holds it." },
  unavailable: {
    word: "None ready",
    icon: CircleOff,
    tone: "bad",
    meaning: "Every holder is disabled, quarantined or under review for low trust.",
  },
  single_holder: {
    word: "Single holder",
    icon: User,
    tone: "neutral",
    meaning: "Only one holder is ready, so no other can take over from it.",
  },
  failing: { word: "Failing tests", icon: CircleX, tone: "warn", meaning: "A holder failed some of its tests." },
  untested: {
    word: "Untested",
    icon: CircleDashed,
    tone: "neutral",
    meaning: "No holder that is ready has been tested at its present version.",
  },
};

export const STANDING_TERMS: Record<Holder["standing"], Term | null> = {
  ready: null,
  disabled: { word: "Disabled", icon: PowerOff, tone: "neutral" },
  quarantined: { word: "Quarantined", icon: ShieldBan, tone: "bad" },
  distrusted: { word: "Under review", icon: Eye, tone: "warn" },
};
