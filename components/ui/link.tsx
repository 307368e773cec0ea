import NextLink from "next/link";
import type { ComponentProps, ReactNode } from "react";

/** Every page is rendered on request, so prefetching one saves nothing and costs the server two requests for each link. */
export function Link(props: Omit<ComponentProps<typeof NextLink>, "prefetch">): ReactNode {
  return <NextLink prefetch={false} {...props} />;
}
