import { useMutation } from "@tanstack/react-query";

import { useAccess, useUser } from "../access/context";
import { athena, cache } from "./client";
import { streamName } from "../parts/words";

const AGENT = "dashboard";

/** A write, after which the page reads again without waiting for the feed. */
export function useWrite<Input = void>(
  write: (input: Input) => Promise<unknown>,
  done?: () => void,
) {
  const user = useUser();
  return useMutation({
    mutationFn: write,
    onSuccess: () => {
      done?.();
      void cache.invalidateQueries({ queryKey: [user] });
      void cache.invalidateQueries({ queryKey: ["members"] });
    },
  });
}

/** Finds or creates the session that the page writes with, in the user's global pool. */
export function useOwnSession(): () => Promise<string> {
  const userId = useUser();
  const agentId = useAccess().agent ?? AGENT;
  return async () => {
    const { sessions } = await athena.listSessions({ userId });
    const known = sessions.nodes.find((session) => streamName(session) === agentId);
    return (known ?? (await athena.createSession({ input: { userId, agentId } }))).id;
  };
}
