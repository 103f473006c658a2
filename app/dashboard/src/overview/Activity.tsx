import type { EventChangedSubscription } from "athena-client";
import { useEffect, useState } from "react";

import { athena } from "../data/client";
import { Problem } from "../parts/States";
import { plain } from "../parts/words";
import { Link } from "../shell/route";

const KEPT = 8;

type Change = EventChangedSubscription["eventChanged"];

/** The whole tenant's writes since this view opened. It shows who wrote, and not what. */
export function Activity() {
  const [changes, setChanges] = useState<Change[]>([]);
  const [error, setError] = useState<Error | null>(null);
  useEffect(() => {
    const left = new AbortController();
    const follow = async () => {
      for await (const change of await athena.eventChanged({}, { signal: left.signal })) {
        setChanges((earlier) => [change, ...earlier].slice(0, KEPT));
      }
    };
    follow().catch(setError);
    return () => left.abort();
  }, []);
  return (
    <section className="card padded stack" aria-label="Activity">
      <h2 className="display">Activity</h2>
      <Problem error={error} />
      {changes.length === 0 && <p className="muted">Writes appear here as they happen.</p>}
      <ul className="checks">
        {changes.map(({ cursor, userId, kind, event }) => (
          <li key={cursor} className="arriving">
            <Link className="one-line" view="live" to={{ user: userId }}>
              {userId}
            </Link>
            <small>
              {plain(event?.type ?? "EVENT")} {plain(kind)}
            </small>
          </li>
        ))}
      </ul>
    </section>
  );
}
