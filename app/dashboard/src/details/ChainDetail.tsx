import { useInfiniteQuery } from "@tanstack/react-query";
import type { HeatFieldsFragment } from "athena-client";

import { useUser } from "../access/context";
import { Forget } from "../corrections/Forget";
import { athena } from "../data/client";
import { firstPage, nextPage } from "../data/queries";
import { HeatBadge } from "../parts/Heat";
import { Empty, Loaded, More } from "../parts/States";
import { Pairs, Text } from "../parts/Text";
import { ago, capital, day, moment } from "../parts/words";
import { Curve } from "./Curve";
import { EventItem } from "./EventItem";

export function ChainDetail({ id }: { id: string }) {
  const query = useInfiniteQuery({
    queryKey: [useUser(), "any", "chain", id],
    queryFn: ({ pageParam: after }) => athena.getChain({ id, after }),
    initialPageParam: firstPage,
    getNextPageParam: (chain) => nextPage(chain?.events),
  });
  return (
    <Loaded query={query}>
      {({ pages }) => {
        const [chain] = pages;
        if (!chain) return <Empty title="This chain is gone" />;
        const dated = day(chain.startedAt) !== day(chain.endedAt);
        return (
          <article className="detail">
            <div className="row spread">
              <div>
                <h2 className="display">{capital(chain.topic)}</h2>
                <div className="byline">
                  <HeatBadge score={chain.heat.score} />
                  <time dateTime={chain.startedAt}>{moment(chain.startedAt)}</time>
                  {chain.promoted && <span className="tag">Promoted to the graph</span>}
                  {chain.status === "ARCHIVED" && <span className="tag">Archived</span>}
                </div>
              </div>
              <Forget kind="chain" id={id} name={chain.topic} />
            </div>
            <Text>{chain.summary}</Text>
            {chain.entities.length > 0 && (
              <ul className="row tags" aria-label="Entities">
                {chain.entities.map((name) => (
                  <li key={name} className="tag">
                    {name}
                  </li>
                ))}
              </ul>
            )}
            <div className="heat-parts">
              <section>
                <h3>Forgetting curve</h3>
                <Curve chain={chain} />
              </section>
              <section>
                <h3>Parts of its heat</h3>
                <Parts heat={chain.heat} />
              </section>
            </div>
            <h3>Events</h3>
            <ul className="events">
              {pages
                .flatMap((page) => page?.events.nodes ?? [])
                .map((event) => (
                  <EventItem key={event.id} event={event} dated={dated} />
                ))}
            </ul>
            <More query={query}>Later events</More>
            <Pairs
              of={{
                Quality: chain.qualityScore.toFixed(2),
                Project: chain.projectId,
                Channel: chain.channel,
              }}
            />
            <Pairs of={chain.metadata} />
          </article>
        );
      }}
    </Loaded>
  );
}

function Parts({ heat }: { heat: HeatFieldsFragment }) {
  const shares = { Importance: heat.importance, Density: heat.density };
  return (
    <dl className="shares">
      {Object.entries(shares).map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>
            <span className="meter">
              <i style={{ width: `${value * 100}%` }} />
            </span>
            {value.toFixed(2)}
          </dd>
        </div>
      ))}
      <div>
        <dt>Recall strength</dt>
        <dd>× {heat.recallStrength.toFixed(2)}</dd>
      </div>
      <div>
        <dt>Last recalled</dt>
        <dd>{heat.lastRecalledAt ? ago(heat.lastRecalledAt) : "never"}</dd>
      </div>
    </dl>
  );
}
