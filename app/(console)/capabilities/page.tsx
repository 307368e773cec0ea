import type { Metadata } from "next";
import type { ReactNode } from "react";
import { MatrixPage } from "@/components/capabilities/matrix-page";

export const metadata: Metadata = { title: "Capabilities" };

export default function Page(): ReactNode {
  return <MatrixPage />;
}
