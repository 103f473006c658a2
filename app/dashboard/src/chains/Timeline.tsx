import type { ChainFieldsFragment } from "athena-client";
import { type MouseEvent, useEffect, useMemo, useState } from "react";

import { BANDS } from "../parts/Heat";
import { theme, useDark, useSize } from "../parts/hooks";
import { capital, count, day } from "../parts/words";
import { go } from "../shell/route";
import { type Mark, drawPlot, plot } from "./plot";

const REACH_PX = 24;

export function Timeline({
  chains,
  selected,
}: {
  chains: ChainFieldsFragment[];
  selected: string;
}) {
  const [ref, { width, height }] = useSize<HTMLCanvasElement>();
  const [hovered, setHovered] = useState<Mark>();
  const dark = useDark();
  const plotted = useMemo(() => plot(chains, width, height), [chains, width, height]);
  useEffect(() => {
    const canvas = ref.current!;
    canvas.width = width * devicePixelRatio;
    canvas.height = height * devicePixelRatio;
    const pen = canvas.getContext("2d")!;
    pen.scale(devicePixelRatio, devicePixelRatio);
    if (width) drawPlot(pen, plotted, theme());
  }, [plotted, dark]);

  const nearest = ({ nativeEvent: { offsetX, offsetY } }: MouseEvent) => {
    const distance = ({ x, y }: Mark) => Math.hypot(x - offsetX, y - offsetY);
    const mark = plotted.marks.reduce((a, b) => (distance(b) < distance(a) ? b : a));
    return distance(mark) < REACH_PX ? mark : undefined;
  };
  const chosen = plotted.marks.find(({ chain }) => chain.id === selected);

  return (
    <figure className="card timeline">
      <figcaption className="row spread">
        <span>Height is a chain's heat when it formed. Colour is its heat now.</span>
        <span className="legend">
          {BANDS.map(({ name }) => (
            <span key={name} className={name}>
              <i /> {name}
            </span>
          ))}
        </span>
      </figcaption>
      <div className="plot">
        <canvas
          ref={ref}
          role="img"
          aria-label={`A timeline of ${count(chains.length, "chain")}, which are listed below`}
          style={{ cursor: hovered && "pointer" }}
          onMouseMove={(event) => setHovered(nearest(event))}
          onMouseLeave={() => setHovered(undefined)}
          onClick={(event) => {
            const mark = nearest(event);
            if (mark) go({ chain: mark.chain.id });
          }}
        />
        {chosen && <i className="ring" style={{ left: chosen.x, top: chosen.y }} />}
        {hovered && (
          <span
            className="tip"
            style={{ left: Math.min(Math.max(hovered.x, 110), width - 110), top: hovered.y }}
          >
            <b>{capital(hovered.chain.topic)}</b>
            {day(hovered.chain.endedAt)} · heat {hovered.chain.heat.score.toFixed(2)}
          </span>
        )}
      </div>
    </figure>
  );
}
