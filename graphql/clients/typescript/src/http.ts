/** Requests, with their credentials, time limit and retries. */
import {
  ConnectionError,
  InvalidArgumentError,
  type WireError,
  fromStatus,
  fromWire,
  isPassing,
} from "./errors.js";
import { type RetryRule, backOff } from "./retries.js";
import type { ClientOptions } from "./types.js";

// Node's causes for a connection that was never made. Browsers give no cause.
const UNSENT = ["ECONNREFUSED", "ENOTFOUND", "EAI_AGAIN", "UND_ERR_CONNECT_TIMEOUT"];
// A multiple of 3, so that only the last piece is padded.
const BASE64_PIECE_BYTES = 3 * 4096;

export interface Payload {
  bytes: Uint8Array<ArrayBuffer>;
  mimeType: string;
}

export class Http {
  readonly url: string;
  readonly #options: ClientOptions;

  constructor(options: ClientOptions) {
    this.url = String(options.url ?? "http://127.0.0.1:8080").replace(/\/+$/, "");
    if (!/^https?:\/\/./.test(this.url)) {
      throw new InvalidArgumentError(
        `url must start with http:// or https://, unlike "${this.url}"`,
      );
    }
    this.#options = options;
  }

  async credentials(): Promise<Record<string, string>> {
    const { token: given, tenant } = this.#options;
    const token = typeof given === "function" ? await given() : given;
    return {
      ...(token && { authorization: `Bearer ${token.trim()}` }),
      ...(tenant && { "x-athena-tenant": tenant }),
    };
  }

  post<R>(query: string, variables: unknown, rule: RetryRule, signal?: AbortSignal): Promise<R> {
    const body = JSON.stringify({ query, variables }, bytesAsBase64);
    return this.#retrying(rule, signal, async () => {
      const [response, bytes] = await this.#fetch("/graphql", signal, body);
      return dataOf(response, bytes) as R;
    });
  }

  download(eventId: string, signal?: AbortSignal): Promise<Payload> {
    return this.#retrying(isPassing, signal, async () => {
      const [response, bytes] = await this.#fetch(
        `/payloads/${encodeURIComponent(eventId)}`,
        signal,
      );
      if (!response.ok) throw errorOf(response, parsed(bytes));
      return { bytes, mimeType: response.headers.get("content-type") ?? "" };
    });
  }

  async #retrying<T>(rule: RetryRule, signal: AbortSignal | undefined, attempt: () => Promise<T>) {
    for (let failures = 0; ; failures++) {
      signal?.throwIfAborted();
      try {
        return await attempt();
      } catch (error) {
        if (failures >= (this.#options.retries ?? 8) || !rule(error)) throw error;
      }
      await backOff(failures, signal);
    }
  }

  async #fetch(path: string, signal: AbortSignal | undefined, body?: string) {
    const headers = new Headers(await this.credentials());
    if (body) headers.set("content-type", "application/json");
    const timeout = AbortSignal.timeout(this.#options.timeoutMs ?? 60_000);
    try {
      const response = await fetch(this.url + path, {
        method: body ? "POST" : "GET",
        headers,
        body,
        signal: signal ? AbortSignal.any([signal, timeout]) : timeout,
      });
      return [response, new Uint8Array(await response.arrayBuffer())] as const;
    } catch (error) {
      signal?.throwIfAborted();
      const { cause, message } = error as Error & { cause?: { code?: string } };
      const why = timeout.aborted ? "timed out" : (cause?.code ?? message);
      throw new ConnectionError(`No answer from ${this.url}: ${why}`, UNSENT.includes(why), {
        cause: error,
      });
    }
  }
}

type Answer = { data?: unknown; errors?: WireError[] } | null;

function parsed(bytes: Uint8Array): Answer {
  try {
    return JSON.parse(new TextDecoder().decode(bytes)) as Answer;
  } catch {
    return null;
  }
}

function errorOf(response: Response, answer: Answer): Error {
  const error = answer?.errors?.[0];
  return error?.extensions ? fromWire(error) : fromStatus(response);
}

function dataOf(response: Response, bytes: Uint8Array): unknown {
  const answer = parsed(bytes);
  if (answer?.errors?.length || !answer?.data) throw errorOf(response, answer);
  return answer.data;
}

/** It looks at `this[key]`, because a Buffer's `toJSON` has already replaced `value`. */
function bytesAsBase64(this: Record<string, unknown>, key: string, value: unknown): unknown {
  const bytes = this[key];
  if (!(bytes instanceof Uint8Array)) return value;
  let text = "";
  for (let start = 0; start < bytes.length; start += BASE64_PIECE_BYTES) {
    text += btoa(String.fromCharCode(...bytes.subarray(start, start + BASE64_PIECE_BYTES)));
  }
  return text;
}
