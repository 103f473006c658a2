/** Places chains by time and by the heat that they formed with, and draws them. */
import type { ChainFieldsFragment } from "athena-client";
import { scaleLinear, scaleTime } from "d3-scale";

import { bandOf, curveOf } from "../parts/Heat";
import { DAY_MS, capital } from "../parts/words";

const MOST_WITH_CURVES = 150;
const ROOM_FOR_LABEL_PX = 100;
const LONGEST_LABEL_PX = 260;

export interface Mark {
  chain: ChainFieldsFragment;
  x: number;
  y: number;
}

export function plot(chains: ChainFieldsFragment[], width: number, height: number) {
  const times = chains.map(({ endedAt }) => Date.parse(endedAt));
  const first = times.reduce((a, b) => Math.min(a, b));
  const last = times.reduce((a, b) => Math.max(a, b));
  const span = Math.max(last - first, DAY_MS);
  // Room for a label before the first chain, and for the last one to cool.
  const margin = (share: number, days: number) =>
    span * 0.01 + Math.min(span * share, days * DAY_MS);
  const [before, after] = [margin(0.04, 1), margin(0.11, 3)];
  const x = scaleTime([first - before, last + after], [28, width - 4]);
  const y = scaleLinear([0, 1], [height - 24, 12]);
  const marks: Mark[] = chains
    .map((chain, n) => ({ chain, x: x(times[n]!), y: y(curveOf(chain).peak) }))
    .sort((a, b) => a.chain.heat.score - b.chain.heat.score);
  return { marks, x, y, width, height };
}

type Plot = ReturnType<typeof plot>;
type Pen = CanvasRenderingContext2D;
type Theme = (name: string) => string;

export function drawPlot(pen: Pen, plotted: Plot, theme: Theme) {
  const { marks } = plotted;
  drawAxes(pen, plotted, theme);
  const sparse = marks.length <= MOST_WITH_CURVES;
  for (const mark of marks) {
    pen.fillStyle = pen.strokeStyle = theme(bandOf(mark.chain.heat.score));
    if (sparse) drawCurve(pen, plotted, mark);
    pen.globalAlpha = sparse ? 1 : 0.7;
    pen.beginPath();
    pen.arc(mark.x, mark.y, (sparse ? 3.5 : 1.6) + 3 * mark.chain.heat.score, 0, 2 * Math.PI);
    pen.fill();
  }
  pen.globalAlpha = 1;
  if (marks.length * ROOM_FOR_LABEL_PX <= plotted.width) drawLabels(pen, plotted, theme);
}

function drawAxes(pen: Pen, { x, y, width, height }: Plot, theme: Theme) {
  pen.font = `11px ${theme("sans")}`;
  pen.textAlign = "right";
  for (const level of [0, 0.5, 1]) {
    pen.fillStyle = theme("line");
    pen.fillRect(28, Math.round(y(level)), width, 1);
    pen.fillStyle = theme("muted");
    pen.fillText(String(level), 20, y(level) + 4);
  }
  pen.textAlign = "center";
  const ticks = x.ticks(Math.max(2, width / 170));
  const step = ticks.length > 1 ? (+ticks.at(-1)! - +ticks[0]!) / (ticks.length - 1) : DAY_MS;
  const format = new Intl.DateTimeFormat(
    undefined,
    step < DAY_MS / 1.1
      ? { weekday: "short", hour: "numeric" }
      : step < 27 * DAY_MS
        ? { month: "short", day: "numeric" }
        : { month: "short", year: "numeric" },
  );
  // Ticks start afresh each month, which can put two side by side.
  for (const tick of ticks.filter((tick, n) => n === 0 || +tick - +ticks[n - 1]! > step * 0.7)) {
    if (x(tick) < width - 24) pen.fillText(format.format(tick), x(tick), height - 5);
  }
}

/** The cooling after its last event, as it goes without a recall. */
function drawCurve(pen: Pen, { x, y }: Plot, mark: Mark) {
  const { peak } = curveOf(mark.chain);
  const start = Date.parse(mark.chain.endedAt);
  pen.beginPath();
  pen.moveTo(mark.x, y(0));
  for (let days = 0; days <= 5; days += 0.1) {
    pen.lineTo(x(start + days * DAY_MS), y(peak * Math.exp(-days)));
  }
  pen.globalAlpha = 0.16;
  pen.fill();
  pen.globalAlpha = 0.6;
  pen.stroke();
}

function drawLabels(pen: Pen, { marks, width }: Plot, theme: Theme) {
  pen.font = `500 12px ${theme("sans")}`;
  pen.fillStyle = theme("ink");
  pen.textAlign = "left";
  const taken = marks.map(({ x, y }) => ({ left: x - 5, right: x + 5, top: y + 4 }));
  for (const { chain, x, y } of marks.toReversed()) {
    const text = capital(chain.topic);
    const length = pen.measureText(text).width;
    const top = Math.max(y - 15, 10);
    const box = [x - 6, x - length / 2, x + 6 - length]
      .map((left) => Math.max(28, Math.min(left, width - length)))
      .map((left) => ({ left, right: left + length + 8, top }))
      .find(({ left, right }) =>
        taken.every(
          (other) => other.left > right || left > other.right || Math.abs(other.top - top) > 13,
        ),
      );
    if (!box || length > LONGEST_LABEL_PX) continue;
    taken.push(box);
    pen.fillText(text, box.left, top);
  }
}
