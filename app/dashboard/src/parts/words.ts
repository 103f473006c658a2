import type { Stream } from "../data/documents";

export const HOUR_MS = 3_600_000;
export const DAY_MS = 24 * HOUR_MS;

type Time = string | number;

const format = (options: Intl.DateTimeFormatOptions) => {
  const formatter = new Intl.DateTimeFormat(undefined, options);
  return (time: Time) => formatter.format(new Date(time));
};
export const day = format({ dateStyle: "medium" });
export const moment = format({ dateStyle: "medium", timeStyle: "short" });
export const clock = format({ timeStyle: "short" });

const relative = new Intl.RelativeTimeFormat("en");

export function ago(time: Time): string {
  const past = Date.now() - new Date(time).getTime();
  if (past < -60_000 || past > 30 * DAY_MS) return day(time);
  if (past < 60_000) return "just now";
  if (past < HOUR_MS) return relative.format(-Math.floor(past / 60_000), "minute");
  if (past < DAY_MS) return relative.format(-Math.floor(past / HOUR_MS), "hour");
  return relative.format(-Math.round(past / DAY_MS), "day");
}

export const count = (n: number, one: string, many = `${one}s`) =>
  `${n.toLocaleString()} ${n === 1 ? one : many}`;

/** LIVES_IN as "lives in". */
export const plain = (name: string) => name.toLowerCase().replaceAll("_", " ");
export const capital = (text: string) => text.charAt(0).toUpperCase() + text.slice(1);

export const streamName = ({ agentId, projectId, channel, threadId }: Stream) =>
  [
    agentId || "default agent",
    projectId && `project ${projectId}`,
    channel && `channel ${channel}`,
    threadId && `thread ${threadId}`,
  ]
    .filter(Boolean)
    .join(" · ");
