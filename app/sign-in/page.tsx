import type { Metadata } from "next";
import type { ReactNode } from "react";
import { SignInScreen } from "@/components/auth/sign-in-screen";

export const metadata: Metadata = { title: "Sign in" };

export default function Page(): ReactNode {
  return <SignInScreen />;
}
