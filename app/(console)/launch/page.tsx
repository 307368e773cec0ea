import type { Metadata } from "next";
import type { ReactNode } from "react";
import { LaunchScreen } from "@/components/launch/launch-screen";

export const metadata: Metadata = { title: "New run" };

export default function Page(): ReactNode {
  return <LaunchScreen />;
}
