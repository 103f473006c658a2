import type { ChainFieldsFragment } from "athena-client";

import { DAY_MS } from "./words";

/** The first two steps are where the server archives a chain, and where it promotes one. */
export const BANDS = [
  { name: "cold", from: 0 },
  { name: "cool", from: 0.1 },
  { name: "warm", from: 0.3 },
  { name: "hot", from: 0.55 },
] as const;

export const bandOf = (score: number) =>
  (BANDS.findLast(({ from }) => score >= from) ?? BANDS[0]).name;

/** A chain's forgetting curve: `peak` at the time `touched`, and 1/e of that after `decayMs`. */
export function curveOf({ heat, endedAt }: ChainFieldsFragment) {
  const peak = Math.min(1, 0.7 * heat.importance + 0.3 * heat.density);
  const touched = Math.max(Date.parse(endedAt), Date.parse(heat.lastRecalledAt ?? endedAt));
  const decayMs = DAY_MS * heat.recallStrength;
  const at = (time: number) => peak * Math.exp(-Math.max(0, time - touched) / decayMs);
  return { peak, touched, decayMs, at };
}

export function HeatBadge({ score }: { score: number }) {
  const band = bandOf(score);
  return (
    <span className={`heat ${band}`}>
      <span className="bars" aria-hidden>
        {BANDS.map(({ name, from }) => (
          <i key={name} className={score >= from ? "on" : undefined} />
        ))}
      </span>
      {band} <b>{score.toFixed(2)}</b>
    </span>
  );
}
