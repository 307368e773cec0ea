import type { Metadata } from "next";
import type { ReactNode } from "react";
import { ThresholdsList } from "@/components/thresholds/thresholds-list";

export const metadata: Metadata = { title: "Thresholds" };

export default function Page(): ReactNode {
  return <ThresholdsList />;
}
