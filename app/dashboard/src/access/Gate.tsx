import { QueryClientProvider, useQuery } from "@tanstack/react-query";
import { UnauthenticatedError } from "athena-client";
import { type ReactNode, useSyncExternalStore } from "react";

import { athena, cache, refusal } from "../data/client";
import { Loaded } from "../parts/States";
import { AccessContext } from "./context";
import { SignIn } from "./SignIn";
import { accessOf, isToken, storedToken } from "./token";

/** Shows its children for as long as the server accepts this tab's token, or the lack of one. */
export function Gate({ children }: { children: ReactNode }) {
  const refused = useSyncExternalStore(refusal.watch, refusal.get);
  return (
    <QueryClientProvider client={cache}>
      {refused ? (
        <SignIn problem={storedToken() && refused.message} />
      ) : (
        <Admitted>{children}</Admitted>
      )}
    </QueryClientProvider>
  );
}

function Admitted({ children }: { children: ReactNode }) {
  const access = useQuery({ queryKey: ["access"], queryFn: admit, staleTime: "static" });
  return (
    <Loaded query={access}>
      {(value) => <AccessContext value={value}>{children}</AccessContext>}
    </Loaded>
  );
}

async function admit() {
  const token = storedToken();
  if (token && !isToken(token)) throw new UnauthenticatedError("The link's token is not a JWT");
  await athena.getFeedCursor({});
  return accessOf(token);
}
