import { useState } from "react";

import { count } from "./words";

const SHORT_CHARACTERS = 700;

/** Stored text, which can be a megabyte long. */
export function Text({ children }: { children: string }) {
  const [whole, setWhole] = useState(false);
  const long = children.length > SHORT_CHARACTERS;
  return (
    <p className="text" dir="auto">
      {long && !whole ? `${children.slice(0, SHORT_CHARACTERS)}…` : children}{" "}
      {long && (
        <button className="link" onClick={() => setWhole(!whole)}>
          {whole ? "Show less" : `Show all ${count(children.length, "character")}`}
        </button>
      )}
    </p>
  );
}

export function Pairs({ of }: { of: Record<string, string> }) {
  const pairs = Object.entries(of).filter(([, value]) => value);
  return (
    pairs.length > 0 && (
      <dl className="pairs">
        {pairs.map(([name, value]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
      </dl>
    )
  );
}

export function Figures({ of }: { of: Record<string, number | undefined> }) {
  return (
    <dl className="figures">
      {Object.entries(of).map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{value?.toLocaleString() ?? "–"}</dd>
        </div>
      ))}
    </dl>
  );
}
