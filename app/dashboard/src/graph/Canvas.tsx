import type { FactFieldsFragment } from "athena-client";
import { forceCollide, forceLink, forceManyBody, forceX, forceY } from "d3-force";
import ForceGraph from "force-graph";
import { Maximize, Minus, Plus } from "lucide-react";
import { useEffect, useRef } from "react";

import { theme, useDark, useSize } from "../parts/hooks";
import { count } from "../parts/words";
import { go } from "../shell/route";
import { type Scene, drawLabels, drawNode, radiusOf } from "./drawing";
import type { Edge, Model, Node } from "./model";

/** A graph up to this size is laid out before it is shown. A larger one settles on screen. */
const SMALL = 300;
const TICKS = 160;
const LARGEST_FIT = 2.4;

interface Props {
  model: Model;
  held: FactFieldsFragment[];
  lit: FactFieldsFragment[];
  selected: string | null;
}

type Graph = ForceGraph<Node, Edge>;

const idsOf = (facts: FactFieldsFragment[]) =>
  new Set(facts.flatMap(({ id, subject, object }) => [id, subject.id, object.id]));

function create(element: HTMLElement): Graph {
  const springs = forceLink<Node, Edge>()
    .id(({ id }) => id)
    .distance(({ source, target }) => 55 + 7 * Math.sqrt(Math.max(source.degree, target.degree)));
  return (
    new ForceGraph<Node, Edge>(element)
      // The library's tooltips would read a name as HTML.
      .nodeLabel(() => "")
      .linkLabel(() => "")
      .d3Force("link", springs)
      .d3Force("charge", forceManyBody().strength(-260).theta(1.2))
      .d3Force(
        "collide",
        forceCollide<Node>(({ radius }) => radius + 8),
      )
      .d3Force("x", forceX().strength(0.04))
      .d3Force("y", forceY().strength(0.08))
      .d3AlphaDecay(0.035)
      .maxZoom(8)
      .enableNodeDrag(false)
      .linkCurvature("curvature")
      .linkHoverPrecision(8)
      .nodePointerAreaPaint((node, colour, pen, zoom) => {
        pen.fillStyle = colour;
        pen.beginPath();
        pen.arc(node.x!, node.y!, radiusOf(node, zoom) + 2 / zoom, 0, 2 * Math.PI);
        pen.fill();
      })
      .onLinkClick(({ fact }) => go({ fact: fact.id }))
      .onNodeClick(({ id }) => go({ entity: id, fact: null }))
      .onBackgroundClick(() => go({ entity: null, fact: null }, { replace: true }))
      .showPointerCursor((item) => Boolean(item))
  );
}

function fit(graph: Graph) {
  graph.zoomToFit(0, Math.min(48, graph.width() / 7));
  graph.zoom(Math.min(graph.zoom(), LARGEST_FIT));
}

export function Canvas({ model, held, lit, selected }: Props) {
  const [ref, { width, height }] = useSize<HTMLDivElement>();
  const graph = useRef<Graph>(null!);
  const steered = useRef(false);
  const dark = useDark();

  useEffect(() => {
    const created = (graph.current = create(ref.current!));
    const follow = () => steered.current || fit(created);
    created.onEngineTick(follow).onEngineStop(follow);
    return () => created._destructor();
  }, []);

  useEffect(() => {
    graph.current.width(width).height(height);
    if (width && graph.current.graphData().nodes[0]?.x !== undefined) fit(graph.current);
  }, [width, height]);

  useEffect(() => {
    const before = new Map(graph.current.graphData().nodes.map((node) => [node.id, node]));
    for (const node of model.nodes) {
      node.x = before.get(node.id)?.x;
      node.y = before.get(node.id)?.y;
    }
    const small = model.nodes.length <= SMALL;
    graph.current
      .warmupTicks(small ? TICKS : 0)
      .cooldownTicks(small ? 1 : TICKS)
      .graphData({ nodes: model.nodes, links: model.links });
  }, [model]);

  useEffect(() => {
    const chosen = model.links.map(({ fact }) => fact).filter(({ id }) => id === selected);
    const scene: Scene = { held: idsOf(held), lit: idsOf([...lit, ...chosen]), theme: theme() };
    const thinnest = model.nodes.length <= SMALL ? 1.2 : 0.5;
    const strong = ({ fact }: Edge) => scene.lit.has(fact.id);
    graph.current
      .nodeCanvasObject((node, pen, zoom) => drawNode(node, pen, zoom, scene))
      .onRenderFramePost((pen, zoom) => drawLabels(model, pen, zoom, scene))
      .linkVisibility(({ fact }) => scene.held.has(fact.id) || fact.id === selected)
      .linkColor((edge) =>
        scene.theme(edge.fact.id === selected ? "ink" : strong(edge) ? "edge" : "line"),
      )
      .linkWidth(({ fact }) =>
        fact.id === selected ? 2.5 : Math.min(3, thinnest + 0.5 * Math.log2(fact.weight)),
      );
  }, [model, held, lit, selected, dark]);

  const zoomBy = (factor: number) => {
    steered.current = true;
    graph.current.zoom(graph.current.zoom() * factor, 150);
  };
  return (
    <div className="canvas">
      <div
        ref={ref}
        role="img"
        aria-label={`A graph of ${count(held.length, "fact")}, which are listed beside it`}
        onPointerDownCapture={() => (steered.current = true)}
        onWheelCapture={() => (steered.current = true)}
      />
      <span className="zoom">
        <button className="icon-button" aria-label="Zoom in" onClick={() => zoomBy(1.5)}>
          <Plus />
        </button>
        <button className="icon-button" aria-label="Zoom out" onClick={() => zoomBy(1 / 1.5)}>
          <Minus />
        </button>
        <button
          className="icon-button"
          aria-label="Fit the graph"
          onClick={() => fit(graph.current)}
        >
          <Maximize />
        </button>
      </span>
    </div>
  );
}
