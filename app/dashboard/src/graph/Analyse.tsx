import { useMutation } from "@tanstack/react-query";
import { Shapes } from "lucide-react";

import { useAccess, useUser } from "../access/context";
import { athena, cache } from "../data/client";
import { Problem } from "../parts/States";

const POLL_MS = 400;
const POLLS = 150;

export function Analyse() {
  const userId = useUser();
  const analyse = useMutation({
    mutationFn: async () => {
      await athena.triggerGraphAnalytics({});
      // The feed doesn't announce communities.
      for (let polls = 0; polls < POLLS; polls++) {
        await new Promise((resolve) => setTimeout(resolve, POLL_MS));
        if ((await athena.getBacklog({ userId })).backlog === 0) {
          return cache.invalidateQueries({ queryKey: [userId, "facts"] });
        }
      }
      throw new Error("The workers have not got to it yet. It stays queued.");
    },
  });
  if (!useAccess().admin) return null;
  return (
    <>
      <Problem error={analyse.error} />
      <button className="button" disabled={analyse.isPending} onClick={() => analyse.mutate()}>
        <Shapes /> {analyse.isPending ? "Finding communities…" : "Find communities"}
      </button>
    </>
  );
}
