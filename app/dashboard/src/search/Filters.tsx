import type { SearchInput, Source } from "athena-client";
import { type ComponentProps, useState } from "react";

import type { Stream } from "../data/documents";
import { streamName } from "../parts/words";

const NAMES = ["source", "scope", "since", "until", "key", "value", "similarity", "limit"];

/** Dates are whole days where the reader is. The server names whatever is wrong with a value. */
export function inputOf(params: URLSearchParams): Partial<SearchInput> {
  const [source, scope, since, until, key, value, similarity, limit] = NAMES.map((name) =>
    params.get(name),
  );
  return {
    sources: source ? [source as Source] : null,
    ...(scope && { sessionId: scope, userId: null }),
    since: since ? new Date(`${since}T00:00`) : null,
    until: until ? new Date(`${until}T23:59:59.999`) : null,
    filter: key ? { [key]: value ?? "" } : null,
    similarityThreshold: similarity ? Number(similarity) : null,
    limit: Number(limit ?? 10),
  };
}

export function Filters({ params, streams }: { params: URLSearchParams; streams: Stream[] }) {
  const used = NAMES.filter((name) => params.has(name)).length;
  const [openAtFirst] = useState(used > 0);
  const field = (label: string, name: string, props: ComponentProps<"input"> = {}) => (
    <label className="field">
      {label}
      <input key={params.get(name)} name={name} defaultValue={params.get(name) ?? ""} {...props} />
    </label>
  );
  const choice = (label: string, name: string, options: string[][]) => (
    <label className="field">
      {label}
      <select
        key={`${params.get(name)} ${options.length}`}
        name={name}
        defaultValue={params.get(name) ?? ""}
      >
        {options.map(([value, text]) => (
          <option key={value} value={value}>
            {text}
          </option>
        ))}
      </select>
    </label>
  );
  return (
    <details open={openAtFirst}>
      <summary>Filters{used > 0 && ` (${used} set)`}</summary>
      <div className="filters">
        {choice("Kind", "source", [
          ["", "Everything"],
          ["EVENT", "Events"],
          ["CHAIN", "Chains"],
          ["FACT", "Facts"],
        ])}
        {choice("Seen by", "scope", [
          ["", "Any session"],
          ...streams.map((stream) => [stream.id, streamName(stream)]),
        ])}
        {field("Since", "since", { type: "date" })}
        {field("Until", "until", { type: "date" })}
        {field("Metadata key", "key")}
        {field("Metadata value", "value")}
        {field("Least similarity", "similarity", { type: "number", min: -1, max: 1, step: "any" })}
        {field("Results", "limit", { type: "number", min: 1, max: 500, placeholder: "10" })}
      </div>
      <button className="button">Apply the filters</button>
    </details>
  );
}
