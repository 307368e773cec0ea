import {
  Activity,
  Bell,
  Bot,
  ChartNoAxesColumn,
  FileLock,
  Gauge,
  Grid3x3,
  Inbox,
  LayoutDashboard,
  type LucideIcon,
  Send,
  Settings,
  ShieldCheck,
  TicketCheck,
  Wrench,
} from "lucide-react";
import type { Permission } from "@/server/contract/access";

export type Place = {
  href: string;
  label: string;
  icon: LucideIcon;
  needs?: Permission;
  /** A phone's bar has room for four. The others are under "More". */
  onPhone?: boolean;
};

export const PLACE_GROUPS: { title?: string; places: Place[] }[] = [
  {
    places: [
      { href: "/", label: "Dashboard", icon: LayoutDashboard, onPhone: true },
      { href: "/runs", label: "Runs", icon: Activity, onPhone: true },
      { href: "/inbox", label: "Inbox", icon: Inbox, onPhone: true },
    ],
  },
  {
    title: "Record",
    places: [
      { href: "/reports", label: "Reports", icon: ChartNoAxesColumn },
      { href: "/calls", label: "Calls", icon: Send },
      { href: "/grants", label: "Grants", icon: TicketCheck },
      { href: "/audit", label: "Audit", icon: FileLock, needs: "configure" },
    ],
  },
  {
    title: "Configure",
    places: [
      { href: "/agents", label: "Agents", icon: Bot, onPhone: true },
      { href: "/capabilities", label: "Capabilities", icon: Grid3x3 },
      { href: "/tools", label: "Tools", icon: Wrench },
      { href: "/policies", label: "Policies", icon: ShieldCheck },
      { href: "/thresholds", label: "Thresholds", icon: Gauge },
      { href: "/notifications", label: "Notifications", icon: Bell },
      { href: "/settings", label: "Settings", icon: Settings },
    ],
  },
];
