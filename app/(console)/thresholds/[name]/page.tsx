import type { Metadata } from "next";
import type { ReactNode } from "react";
import { ThresholdsPage } from "@/components/thresholds/thresholds-page";

export const metadata: Metadata = { title: "Thresholds" };

export default function Page(): ReactNode {
  return <ThresholdsPage />;
}
