// A result that stays up to date, for a component.

import { useEffect, useState } from "react";
import { type Answer, type Target, watch } from "./calls";
import type { Results } from "./results";

/**
 * With `null` for arguments it asks nothing. When they change, the last answer stays until the next
 * has come, and `isStale` says so.
 */
export function useWatch<Name extends keyof Results>(
  operation: Name,
  args: object | null = {},
  on?: Target,
): Answer<Results[Name]> & { isStale: boolean } {
  const asked = args && JSON.stringify({ operation, arguments: args, on });
  const [last, setLast] = useState<{ asked: string; answer: Answer<unknown> }>();
  useEffect(() => {
    if (asked) return watch(JSON.parse(asked), (answer) => setLast({ asked, answer }));
  }, [asked]);
  const answer = asked ? (last?.answer as Answer<Results[Name]>) : undefined;
  return { ...answer, isStale: asked !== null && last?.asked !== asked };
}
