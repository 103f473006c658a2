import { ArrowUp } from "lucide-react";
import { useState } from "react";

import { useAccess } from "../access/context";
import { athena } from "../data/client";
import { useOwnSession, useWrite } from "../data/writing";
import { Problem } from "../parts/States";

export function Composer({ placeholder = "Say something as this user…" }) {
  const [text, setText] = useState("");
  const ownSession = useOwnSession();
  const send = useWrite(
    async () => {
      const interaction = { userMessage: text };
      const { outcome } = await athena.storeInteraction({
        sessionId: await ownSession(),
        interaction,
      });
      if (outcome === "PAUSED")
        throw new Error("Nothing was stored: this agent's memory is paused");
    },
    () => setText(""),
  );
  if (!useAccess().mayWrite) return null;
  return (
    <>
      <form
        className="composer"
        onSubmit={(event) => {
          event.preventDefault();
          send.mutate();
        }}
      >
        <input
          aria-label="Message"
          placeholder={placeholder}
          readOnly={send.isPending}
          value={text}
          onChange={({ target }) => setText(target.value)}
        />
        <button
          className="button primary"
          aria-label="Store"
          disabled={!text.trim() || send.isPending}
        >
          <ArrowUp />
        </button>
      </form>
      <Problem error={send.error} />
    </>
  );
}
