import { MutationCache, QueryCache, QueryClient } from "@tanstack/react-query";
import { Athena, UnauthenticatedError } from "athena-client";

import { storedToken } from "../access/token";

export const athena = new Athena({
  url: location.origin,
  token: () => storedToken() ?? "",
  retries: 4,
});

let refused: UnauthenticatedError | null = null;
const watchers = new Set<() => void>();

/** The server's refusal of the token, whichever call met it. */
export const refusal = {
  get: () => refused,
  watch: (watcher: () => void) => {
    watchers.add(watcher);
    return () => watchers.delete(watcher);
  },
  note: (error: unknown) => {
    if (!(error instanceof UnauthenticatedError)) return;
    refused = error;
    watchers.forEach((watcher) => watcher());
  },
};

// The client retries by itself, and a server on this machine answers with no network.
export const cache = new QueryClient({
  queryCache: new QueryCache({ onError: refusal.note }),
  mutationCache: new MutationCache({ onError: refusal.note }),
  defaultOptions: {
    queries: { retry: false, staleTime: 30_000, networkMode: "always" },
    mutations: { networkMode: "always" },
  },
});
