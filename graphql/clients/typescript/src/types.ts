export interface ClientOptions {
  /** The server's address, without `/graphql`. By default `http://127.0.0.1:8080`. */
  url?: string | URL;
  /** A function is asked before each attempt. A server run with `--no-auth` needs no token. */
  token?: string | (() => string | Promise<string>);
  /** Names the tenant on a server run with `--no-auth`. */
  tenant?: string;
  /** How often a call is tried again. By default 8 times, over 10 to 20 seconds. */
  retries?: number;
  /** How long one attempt may take. By default a minute. */
  timeoutMs?: number;
}

export interface CallOptions {
  /** Stops the call and its retries, and rejects with the signal's reason. */
  signal?: AbortSignal;
}

export interface RequestOptions extends CallOptions {
  /** Says that a mutation is safe to repeat, as when it carries an idempotency key. */
  idempotent?: boolean;
}

export type ConnectionState = "connecting" | "connected" | "reconnecting" | "closed";

export interface SubscribeOptions {
  /** Closes the subscription, and ends a loop over it without an error. */
  signal?: AbortSignal;
  onState?: (state: ConnectionState) => void;
}

export interface Changes<T> extends AsyncIterable<T> {
  /** The cursor of the last change delivered or, before the first, the starting point. */
  readonly cursor: string;
}

/** A string, or what GraphQL Code Generator makes with `documentMode: "string"`. */
// eslint-disable-next-line @typescript-eslint/no-wrapper-object-types -- those documents extend String
export type TypedDocument<Result, Variables> = String & {
  __apiType?: (variables: Variables) => Result;
};
