import { keepPreviousData, useQuery } from "@tanstack/react-query";
import type { FactFieldsFragment } from "athena-client";
import { ArrowLeft, X } from "lucide-react";
import { useEffect, useMemo, useRef, useState } from "react";

import { useUser } from "../access/context";
import { StateFact } from "../corrections/StateFact";
import { factHistory, factsAt } from "../data/queries";
import { FactDetail, period } from "../details/FactDetail";
import { Rows } from "../parts/Rows";
import { Empty, Heading, Loaded, Problem } from "../parts/States";
import { count, plain } from "../parts/words";
import { Link, useRoute } from "../shell/route";
import { Analyse } from "./Analyse";
import { Canvas } from "./Canvas";
import { type Node, modelOf } from "./model";
import { TimeSlider } from "./TimeSlider";

export default function GraphView() {
  const query = useQuery(factHistory(useUser()));
  return (
    <>
      <Heading
        title="Graph"
        lead="What Athena knows, and when it was true. Click an edge for the messages behind it."
      >
        {Boolean(query.data?.facts.length) && <Analyse />}
        <StateFact />
      </Heading>
      <Loaded query={query}>
        {(history) =>
          history.facts.length ? (
            <Explorer {...history} />
          ) : (
            <Empty title="No facts yet">
              They come from what people say of themselves and others.
            </Empty>
          )
        }
      </Loaded>
    </>
  );
}

function Explorer({ facts, start }: { facts: FactFieldsFragment[]; start: number }) {
  const { params } = useRoute();
  const [selected, entity] = [params.get("fact"), params.get("entity")];
  const time = Date.parse(params.get("at") ?? "") || null;
  const [words, setWords] = useState("");
  const then = useQuery({ ...factsAt(useUser(), time), placeholderData: keepPreviousData });
  const past = time === null ? undefined : then.data;

  // The layout holds every fact there ever was, so that nothing moves as time does.
  const model = useMemo(() => modelOf(facts), [facts]);
  const held = useMemo(() => past ?? facts.filter(({ validTo }) => !validTo), [facts, past]);
  const listed = useMemo(
    () =>
      held.filter(
        ({ subject, object, statement }) =>
          (!entity || subject.id === entity || object.id === entity) &&
          statement.toLowerCase().includes(words.trim().toLowerCase()),
      ),
    [held, entity, words],
  );
  const focus = model.nodes.find(({ id }) => id === entity);

  // The list and a fact replace each other, which would drop the keyboard's place.
  const panel = useRef<HTMLElement>(null);
  const shown = useRef(selected);
  useEffect(() => {
    if (shown.current !== selected) panel.current?.focus();
    shown.current = selected;
  }, [selected]);

  return (
    <div className="graph">
      <div className="card stage-card">
        <div className="legend">
          <b>{model.analysed ? "Communities" : "Kinds"}</b>
          {model.legend.map(({ colour, label }) => (
            <span key={colour}>
              <i style={{ background: `var(--${colour})` }} />{" "}
              <span className="one-line">{label}</span>
            </span>
          ))}
          {model.analysed && (
            <span>
              <i className="bridge" /> bridge
            </span>
          )}
        </div>
        <Canvas model={model} held={held} lit={listed} selected={selected} />
        <Problem error={then.error} retry={then.refetch} />
        <TimeSlider start={start} time={time} />
      </div>
      <section className="card list" aria-label="Facts" ref={panel} tabIndex={-1}>
        {selected ? (
          <div className="padded stack scrolls">
            <Link className="back" to={{ fact: null }}>
              <ArrowLeft /> All facts
            </Link>
            <FactDetail key={selected} id={selected} />
          </div>
        ) : (
          <>
            <div className="list-head stack">
              <h2>
                {count(listed.length, "fact")} true {time === null ? "now" : "then"}
              </h2>
              <input
                type="search"
                aria-label="Filter facts"
                placeholder="Filter by words"
                value={words}
                onChange={({ target }) => setWords(target.value)}
              />
              {focus && <Focus node={focus} />}
            </div>
            <Rows label="Facts" items={listed} height={60}>
              {(fact) => (
                <Link className="list-row" to={{ fact: fact.id }}>
                  <span className="one-line">{fact.statement}</span>
                  <small className="one-line">
                    {period(fact)} · {count(fact.weight, "event")}
                    {fact.object.bridgeScore > 0 && ` · ${fact.object.name} is a bridge`}
                  </small>
                </Link>
              )}
            </Rows>
          </>
        )}
      </section>
    </div>
  );
}

function Focus({ node: { entity } }: { node: Node }) {
  return (
    <div className="row spread">
      <span>
        <b>{entity.name}</b>{" "}
        <span className="muted">
          {plain(entity.kind)}
          {entity.bridgeScore > 0 &&
            `, a bridge to ${count(entity.bridgeScore, "community", "communities")}`}
        </span>
      </span>
      <Link className="icon-button" to={{ entity: null }} aria-label="Show every entity">
        <X />
      </Link>
    </div>
  );
}
