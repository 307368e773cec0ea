import type { Metadata } from "next";
import type { ReactNode } from "react";
import { PostMortemScreen } from "@/components/reports/post-mortem-screen";

export const metadata: Metadata = { title: "Post-mortem" };

export default async function Page({ params }: { params: Promise<{ id: string }> }): Promise<ReactNode> {
  const { id } = await params;
  return <PostMortemScreen key={id} id={id} />;
}
