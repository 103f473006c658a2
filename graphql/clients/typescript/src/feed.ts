/** A subscription that outlives its connections, by resuming after the last change it delivered. */
import { InvalidArgumentError, isPassing } from "./errors.js";
import { GetFeedCursorDocument, type GetFeedCursorQuery } from "./generated.js";
import type { Http } from "./http.js";
import { LONGEST_WAIT_MS, backOff } from "./retries.js";
import { RefusedError, results } from "./socket.js";
import type { Changes, ConnectionState, SubscribeOptions } from "./types.js";

export async function follow<R, T>(
  http: Http,
  query: string,
  variables: Record<string, unknown>,
  pick: (result: R) => T,
  { signal, onState }: SubscribeOptions = {},
): Promise<Changes<T>> {
  if (!/\$after\b/.test(query)) {
    throw new InvalidArgumentError("To resume, a subscription must take the variable $after");
  }
  const head = async (rule: typeof isPassing) =>
    (await http.post<GetFeedCursorQuery>(String(GetFeedCursorDocument), {}, rule, signal))
      .feedCursor;
  let cursor = (variables.after as string | null | undefined) ?? (await head(isPassing));

  let state: ConnectionState | undefined;
  const report = (next: ConnectionState) => {
    if (next !== state) onState?.((state = next));
  };

  async function* connection(): AsyncGenerator<T> {
    try {
      for await (const result of results<R>({
        url: http.url,
        credentials: await http.credentials(),
        query,
        variables: { ...variables, after: cursor },
        signal,
        onConnected: () => report("connected"),
      })) {
        cursor = cursorOf(result);
        yield pick(result);
      }
    } catch (error) {
      // Over HTTP the server says why: a bad token, or a passing failure to check it.
      if (error instanceof RefusedError) await head(() => false);
      throw error;
    }
  }

  async function* changes(): AsyncGenerator<T> {
    report("connecting");
    try {
      for (let failures = 0; !signal?.aborted; failures++) {
        const began = Date.now();
        try {
          yield* connection();
        } catch (error) {
          if (signal?.aborted) return;
          if (!isPassing(error)) throw error;
          if (state === "connected" && Date.now() - began > LONGEST_WAIT_MS) failures = 0;
          report("reconnecting");
          await backOff(failures, signal);
        }
      }
    } finally {
      report("closed");
    }
  }

  return {
    get cursor() {
      return cursor;
    },
    [Symbol.asyncIterator]: changes,
  };
}

function cursorOf(result: unknown): string {
  const [change] = Object.values(result as Record<string, { cursor?: string }>);
  if (change?.cursor === undefined) {
    throw new InvalidArgumentError("To resume, a subscription must select the field cursor");
  }
  return change.cursor;
}
