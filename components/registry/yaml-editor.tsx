"use client";

import dynamic from "next/dynamic";
import { Skeleton } from "../ui/states";

export const YamlEditor = dynamic(() => import("./code-mirror"), {
  ssr: false,
  loading: () => <Skeleton className="h-64" />,
});
