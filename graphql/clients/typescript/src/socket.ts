/** One subscription on one WebSocket, for as long as that lasts. */
import { CloseCode, createClient } from "graphql-ws/client";
import WebSocket from "isomorphic-ws";

import { ConnectionError, InvalidArgumentError, type WireError, fromWire } from "./errors.js";

const PING_EVERY_MS = 10_000;
const ANSWER_WITHIN_MS = 10_000;

/** The server closed the socket at its greeting, which gives no reason. */
export class RefusedError extends ConnectionError {}

interface Request {
  url: string;
  credentials: Record<string, string>;
  query: string;
  variables: Record<string, unknown>;
  signal: AbortSignal | undefined;
  onConnected: () => void;
}

/** Ends quietly on an abort, and otherwise only with an error. */
export async function* results<R>(request: Request): AsyncGenerator<R> {
  const { url, query, variables, signal } = request;
  const queue: (R | Error)[] = [];
  let wake = () => {};
  let watchdog: ReturnType<typeof setTimeout> | undefined;
  let ended = false;

  const push = (item: R | Error) => {
    if (!ended) queue.push(item);
    wake();
  };
  // Disposing at once keeps graphql-ws from subscribing again by itself, after a stale cursor.
  const end = (error: Error) => {
    if (ended) return;
    push(error);
    ended = true;
    clearTimeout(watchdog);
    Promise.resolve(client.dispose()).catch(() => {}); // It rejects if the socket never opened.
  };
  const lost = () => end(new ConnectionError(`Lost the connection to ${url}`));
  const expectAnswer = () => {
    watchdog = setTimeout(lost, ANSWER_WITHIN_MS);
  };

  const client = createClient({
    url: `${url.replace(/^http/, "ws")}/graphql`,
    webSocketImpl: WebSocket,
    connectionParams: request.credentials,
    retryAttempts: 0,
    keepAlive: PING_EVERY_MS,
    on: {
      connected: () => {
        clearTimeout(watchdog);
        if (!ended) request.onConnected();
      },
      ping: (received) => {
        if (!received && !ended) expectAnswer();
      },
      pong: (received) => {
        if (received) clearTimeout(watchdog);
      },
      closed: (event) => {
        const { code, reason } = event as { code: CloseCode; reason: string };
        if (code === CloseCode.Forbidden) end(new RefusedError(`${url} refused the connection`));
        else if (code === CloseCode.BadRequest) end(new InvalidArgumentError(reason));
        else lost();
      },
    },
  });

  expectAnswer();
  client.subscribe<R>(
    { query, variables },
    {
      next: ({ data, errors }) => (errors?.[0] ? end(fromWire(errors[0])) : push(data as R)),
      error: (error) => (Array.isArray(error) ? end(fromWire(error[0] as WireError)) : lost()),
      complete: lost,
    },
  );
  signal?.addEventListener("abort", lost);
  try {
    while (!signal?.aborted) {
      const item = queue.shift();
      if (item instanceof Error) throw item;
      if (item === undefined) await new Promise<void>((resolve) => (wake = resolve));
      else yield item;
    }
  } finally {
    signal?.removeEventListener("abort", lost);
    lost();
  }
}
