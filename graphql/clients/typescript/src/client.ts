import { InvalidArgumentError, isPassing } from "./errors.js";
import { follow } from "./feed.js";
import { Operations, type SessionInput } from "./generated.js";
import { Http, type Payload } from "./http.js";
import { Memory } from "./memory.js";
import { ifUnsent, mayMutate, plan } from "./retries.js";
import type {
  CallOptions,
  Changes,
  ClientOptions,
  RequestOptions,
  SubscribeOptions,
  TypedDocument,
} from "./types.js";

type Variables = Record<string, unknown>;

/** A method for each operation, which returns the value of the operation's field. */
export class Athena extends Operations {
  readonly #http: Http;

  constructor(options: ClientOptions = {}) {
    super();
    this.#http = new Http(options);
  }

  /** Creates a session, and returns a handle on it. */
  async memory(input: SessionInput = {}, options?: CallOptions): Promise<Memory> {
    return new Memory(this, (await this.createSession({ input }, options)).id);
  }

  /** The payload that was stored with an event. */
  downloadPayload(eventId: string, options?: CallOptions): Promise<Payload> {
    return this.#http.download(eventId, options?.signal);
  }

  /** Runs a query or a mutation of your own, and returns its whole `data`. */
  async request<R = unknown, V = Variables>(
    document: TypedDocument<R, V>,
    variables: NoInfer<V>,
    { signal, idempotent }: RequestOptions = {},
  ): Promise<R> {
    const query = textOf(document);
    const rule = idempotent || !mayMutate(query) ? isPassing : ifUnsent;
    return this.#http.post(query, variables, rule, signal);
  }

  /** Follows a subscription of your own, which must take `$after` and select `cursor`. */
  async subscribe<R = unknown, V = Variables>(
    document: TypedDocument<R, V>,
    variables: NoInfer<V>,
    options?: SubscribeOptions,
  ): Promise<Changes<R>> {
    return follow(this.#http, textOf(document), variables as Variables, (data: R) => data, options);
  }

  protected async call<R, V, K extends keyof R & string>(
    document: TypedDocument<R, V>,
    field: K,
    variables: V,
    options?: CallOptions,
  ): Promise<R[K]> {
    const query = textOf(document);
    const [sent, rule] = plan(query, field, variables as Variables);
    return (await this.#http.post<R>(query, sent, rule, options?.signal))[field];
  }

  protected follow<R, V, K extends keyof R & string>(
    document: TypedDocument<R, V>,
    field: K,
    variables: V,
    options?: SubscribeOptions,
  ): Promise<Changes<R[K]>> {
    const pick = (data: R) => data[field];
    return follow(this.#http, textOf(document), variables as Variables, pick, options);
  }
}

function textOf(document: unknown): string {
  if (typeof document === "string" || document instanceof String) return document.toString();
  throw new InvalidArgumentError(
    'A document must be text: generate it with documentMode "string", or print its syntax tree',
  );
}
