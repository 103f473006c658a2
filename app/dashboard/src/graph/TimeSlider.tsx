import { useEffect, useState } from "react";

import { useSettled } from "../parts/hooks";
import { day, moment } from "../parts/words";
import { go } from "../shell/route";

const STEPS = 200;

/** `time` is null for the present. */
export function TimeSlider({ start, time }: { start: number; time: number | null }) {
  const [dragged, setDragged] = useState<number | null>(null);
  // The server's times are finer than a millisecond, so `start` itself is before the first fact.
  const first = start + 1;
  const span = Math.max(1, Date.now() - first);
  const timeAt = (step: number) => (step < STEPS ? first + (span * step) / STEPS : null);

  const settled = useSettled(dragged, 100);
  useEffect(() => {
    if (settled === null) return;
    const at = timeAt(settled);
    go({ at: at === null ? null : new Date(at).toISOString() }, { replace: true });
    setDragged(null);
  }, [settled]);

  const shown = dragged === null ? time : timeAt(dragged);
  const label = shown === null ? "Now" : moment(shown);
  return (
    <div className="slider">
      <span className="muted">{day(start)}</span>
      <input
        type="range"
        aria-label="Time"
        aria-valuetext={label}
        max={STEPS}
        value={dragged ?? (time === null ? STEPS : Math.round(((time - first) / span) * STEPS))}
        onChange={({ target }) => setDragged(target.valueAsNumber)}
      />
      <b>{label}</b>
    </div>
  );
}
