import { useInfiniteQuery } from "@tanstack/react-query";
import type { EntityFieldsFragment, FactFieldsFragment } from "athena-client";

import { useUser } from "../access/context";
import { Forget } from "../corrections/Forget";
import { StateFact } from "../corrections/StateFact";
import { athena } from "../data/client";
import { firstPage, nextPage } from "../data/queries";
import { Empty, Loaded, More } from "../parts/States";
import { Pairs } from "../parts/Text";
import { count, day, moment, plain } from "../parts/words";
import { Link, useRoute } from "../shell/route";
import { EventItem } from "./EventItem";

export const period = ({ validFrom, validTo }: FactFieldsFragment) =>
  validTo ? `${day(validFrom)} to ${day(validTo)}` : `since ${day(validFrom)}`;

export function FactDetail({ id }: { id: string }) {
  const query = useInfiniteQuery({
    queryKey: [useUser(), "any", "fact", id],
    queryFn: ({ pageParam: after }) => athena.getFact({ id, after }),
    initialPageParam: firstPage,
    getNextPageParam: (fact) => nextPage(fact?.evidence),
  });
  return (
    <Loaded query={query}>
      {({ pages }) => {
        const [fact] = pages;
        if (!fact) return <Empty title="This fact is gone" />;
        return (
          <article className="detail">
            <h2 className="display">{fact.statement}</h2>
            <p className="triple">
              <EntityLink entity={fact.subject} /> {plain(fact.relation)}{" "}
              <EntityLink entity={fact.object} />
            </p>
            <Pairs
              of={{
                [fact.validTo ? "Held" : "Holds"]: period(fact),
                Confidence: fact.confidence.toFixed(2),
                Learned: moment(fact.recordedAt),
              }}
            />
            <div className="row">
              {!fact.validTo && <StateFact replacing={fact} />}
              <Forget kind="fact" id={id} name={fact.statement} />
            </div>
            <h3>Evidence: {count(fact.weight, "event")}</h3>
            <ul className="events">
              {pages
                .flatMap((page) => page?.evidence.nodes ?? [])
                .map((event) => (
                  <EventItem key={event.id} event={event} dated />
                ))}
            </ul>
            <More query={query}>Earlier evidence</More>
          </article>
        );
      }}
    </Loaded>
  );
}

function EntityLink({ entity }: { entity: EntityFieldsFragment }) {
  const at = useRoute().params.get("at");
  return (
    <Link className="tag" view="graph" to={{ entity: entity.id, at }}>
      {entity.name}
    </Link>
  );
}
