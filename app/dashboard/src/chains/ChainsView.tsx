import { useQuery } from "@tanstack/react-query";
import type { ChainFieldsFragment } from "athena-client";
import { useDeferredValue, useMemo, useState } from "react";

import { useUser } from "../access/context";
import { allChains } from "../data/queries";
import { ChainDetail } from "../details/ChainDetail";
import { HeatBadge, curveOf } from "../parts/Heat";
import { Rows } from "../parts/Rows";
import { Empty, Heading, Loaded } from "../parts/States";
import { ago, capital, count } from "../parts/words";
import { Link, useRoute } from "../shell/route";
import { Timeline } from "./Timeline";

const ORDERS = {
  Newest: (chain: ChainFieldsFragment) => Date.parse(chain.endedAt),
  Hottest: (chain: ChainFieldsFragment) => chain.heat.score,
  "Highest peak": (chain: ChainFieldsFragment) => curveOf(chain).peak,
};
type Order = keyof typeof ORDERS;

export function ChainsView() {
  const query = useQuery(allChains(useUser()));
  const [words, setWords] = useState("");
  const [order, setOrder] = useState<Order>("Newest");
  const wanted = useDeferredValue(words.trim().toLowerCase());
  const chains = useMemo(
    () =>
      (query.data ?? [])
        .filter(({ topic, summary }) => `${topic} ${summary}`.toLowerCase().includes(wanted))
        .map((chain) => ({ chain, rank: ORDERS[order](chain) }))
        .sort((a, b) => b.rank - a.rank)
        .map(({ chain }) => chain),
    [query.data, wanted, order],
  );
  const selected = useRoute().params.get("chain") ?? chains[0]?.id;

  return (
    <>
      <Heading title="Chains" lead="Each topic starts warm, and cools until an agent recalls it.">
        <input
          type="search"
          aria-label="Filter chains"
          placeholder="Filter by words"
          value={words}
          onChange={({ target }) => setWords(target.value)}
        />
        <select
          aria-label="Order"
          value={order}
          onChange={({ target }) => setOrder(target.value as Order)}
        >
          {Object.keys(ORDERS).map((name) => (
            <option key={name}>{name}</option>
          ))}
        </select>
      </Heading>
      <Loaded query={query}>
        {(all) =>
          !selected || chains.length === 0 ? (
            <Empty title={all.length ? "No chain has those words" : "No chains yet"}>
              {all.length ? "Search also finds them by meaning." : "One forms when a topic closes."}
            </Empty>
          ) : (
            <>
              <Timeline chains={chains} selected={selected} />
              <div className="chains">
                <div className="card list">
                  <h2 className="list-head">{count(chains.length, "chain")}</h2>
                  <Rows label="Chains" items={chains} height={66} shown={selected}>
                    {(chain) => (
                      <Link
                        className="list-row"
                        to={{ chain: chain.id }}
                        aria-current={chain.id === selected}
                      >
                        <b className="one-line">{capital(chain.topic)}</b>
                        <span className="byline spread">
                          <time dateTime={chain.endedAt}>
                            {ago(chain.endedAt)}
                            {chain.status === "ARCHIVED" && " · archived"}
                          </time>
                          <HeatBadge score={chain.heat.score} />
                        </span>
                      </Link>
                    )}
                  </Rows>
                </div>
                <div className="card padded">
                  <ChainDetail key={selected} id={selected} />
                </div>
              </div>
            </>
          )
        }
      </Loaded>
    </>
  );
}
