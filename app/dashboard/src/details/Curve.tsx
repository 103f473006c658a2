import type { ChainFieldsFragment } from "athena-client";

import { BANDS, bandOf, curveOf } from "../parts/Heat";
import { useSize } from "../parts/hooks";
import { day, moment } from "../parts/words";

const HEIGHT = 128;
const [LEFT, RIGHT, TOP, BOTTOM] = [26, 8, 10, 22];
const DECAY_TIMES = 5;
const STEPS = 60;
const COLD = BANDS[1].from;

export function Curve({ chain }: { chain: ChainFieldsFragment }) {
  const [ref, { width }] = useSize<HTMLElement>();
  const { peak, touched, decayMs, at } = curveOf(chain);
  const end = touched + DECAY_TIMES * decayMs;
  const now = Math.min(Math.max(Date.now(), touched), end);
  const x = (time: number) => LEFT + ((time - touched) / (end - touched)) * (width - LEFT - RIGHT);
  const y = (heat: number) => TOP + (1 - heat) * (HEIGHT - TOP - BOTTOM);
  const path = (from: number, to: number) =>
    Array.from({ length: STEPS + 1 }, (_, step) => from + ((to - from) * step) / STEPS)
      .map((time, step) => `${step ? "L" : "M"}${x(time)},${y(at(time))}`)
      .join("");
  const coldAt = touched + decayMs * Math.log(peak / COLD);
  const outlook =
    peak <= COLD
      ? "It was cold from the start."
      : coldAt > Date.now()
        ? `Cold by ${moment(coldAt)}, unless it is recalled.`
        : `Cold since ${day(coldAt)}. A recall would bring it back to ${peak.toFixed(2)}.`;

  return (
    <figure ref={ref} className={`curve ${bandOf(peak)}`}>
      <svg height={HEIGHT} role="img" aria-label={`Heat falls from ${peak.toFixed(2)}`}>
        {[0, 0.5, 1].map((level) => (
          <g key={level}>
            <line x1={LEFT} x2={width - RIGHT} y1={y(level)} y2={y(level)} />
            <text x={LEFT - 7} y={y(level) + 4} textAnchor="end">
              {level}
            </text>
          </g>
        ))}
        <path className="area" d={`${path(touched, end)}V${y(0)}H${LEFT}Z`} />
        <path className="past" d={path(touched, now)} />
        <path className="future" d={path(now, end)} />
        {now < end && (
          <>
            <circle cx={x(now)} cy={y(at(now))} r={4.5} />
            <text x={Math.min(x(now) + 8, width - 30)} y={y(at(now)) - 7}>
              now
            </text>
          </>
        )}
        <text x={LEFT} y={HEIGHT - 4}>
          {day(touched)}
        </text>
        <text x={width - RIGHT} y={HEIGHT - 4} textAnchor="end">
          {day(end)}
        </text>
      </svg>
      <figcaption>{outlook}</figcaption>
    </figure>
  );
}
