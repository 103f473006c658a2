/** How nodes and labels look. The graph library lays them out, draws edges and finds clicks. */
import { plain } from "../parts/words";
import type { Edge, Model, Node } from "./model";

const MOST_LABELS = 60;
/** From afar, only this many entities are worth a name. */
const MOST_TRIED = 40;
const MOST_EDGE_LABELS = 30;
const LONGEST_LABEL = 28;

type Pen = CanvasRenderingContext2D;

/** What holds at the chosen time, and what of that the reader has singled out. */
export interface Scene {
  held: Set<string>;
  lit: Set<string>;
  theme: (name: string) => string;
}

/** Nodes grow more slowly than the zoom, so that a small graph isn't all discs. */
export const radiusOf = (node: Node, zoom: number) => node.radius / Math.max(1, zoom ** 0.75);

export function drawNode(node: Node, pen: Pen, zoom: number, { held, lit, theme }: Scene) {
  const radius = radiusOf(node, zoom);
  const circle = (size: number) => {
    pen.beginPath();
    pen.arc(node.x!, node.y!, size, 0, 2 * Math.PI);
  };
  pen.globalAlpha = lit.has(node.id) ? 1 : held.has(node.id) ? 0.3 : 0.12;
  pen.fillStyle = pen.strokeStyle = theme(node.colour);
  circle(radius);
  pen.fill();
  if (node.entity.bridgeScore > 0) {
    const scale = radius / node.radius;
    pen.lineWidth = 1.5 * scale;
    circle(radius + 3.5 * scale);
    pen.stroke();
  }
  pen.globalAlpha = 1;
}

/** The best connected entities get their labels first, and none is drawn over another. */
export function drawLabels({ nodes, links }: Model, pen: Pen, zoom: number, scene: Scene) {
  const { lit, theme } = scene;
  const view = pen.getTransform();
  const taken: { x: number; y: number; half: number }[] = [];
  const label = (whole: string, x: number, y: number, colour: string) => {
    const spot = view.transformPoint({ x, y });
    const { width, height } = pen.canvas;
    if (spot.x < 0 || spot.y < 0 || spot.x > width || spot.y > height) return false;
    const text = whole.length > LONGEST_LABEL ? `${whole.slice(0, LONGEST_LABEL - 1)}…` : whole;
    const half = pen.measureText(text).width / 2 + 4 / zoom;
    const covers = (other: (typeof taken)[number]) =>
      Math.abs(other.x - x) < other.half + half && Math.abs(other.y - y) < 15 / zoom;
    if (taken.some(covers)) return false;
    taken.push({ x, y, half });
    pen.fillStyle = theme(colour);
    pen.strokeText(text, x, y);
    pen.fillText(text, x, y);
    return true;
  };
  pen.save();
  pen.textAlign = "center";
  pen.textBaseline = "middle";
  pen.lineJoin = "round";
  pen.lineWidth = 4 / zoom;
  pen.strokeStyle = theme("card");
  pen.font = `500 ${12.5 / zoom}px ${theme("sans")}`;
  const named = nodes.filter(({ id }) => lit.has(id));
  for (const node of zoom < 0.5 ? named.slice(0, MOST_TRIED) : named) {
    if (taken.length >= MOST_LABELS) break;
    const gap = (radiusOf(node, zoom) + 13 / zoom) * sideOf(node);
    [gap, -gap].some((offset) => label(node.entity.name, node.x!, node.y! + offset, "ink"));
  }
  const edges = links.filter(({ fact }) => lit.has(fact.id));
  pen.font = `${11 / zoom}px ${theme("sans")}`;
  for (const edge of edges.length <= MOST_EDGE_LABELS ? edges : []) {
    label(plain(edge.fact.relation), ...middleOf(edge), "muted");
  }
  pen.restore();
}

function middleOf({ source, target, curvature }: Edge): [number, number] {
  const [dx, dy] = [target.x! - source.x!, target.y! - source.y!];
  return [source.x! + (dx + dy * curvature) / 2, source.y! + (dy - dx * curvature) / 2];
}

/** A leaf's label goes on the side that its edge leaves free. */
const sideOf = ({ degree, neighbour, y }: Node) => (degree === 1 && neighbour!.y! > y! ? -1 : 1);
