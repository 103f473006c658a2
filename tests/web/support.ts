import { once } from "node:events";
import { type RequestListener, createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import type { TestContext } from "node:test";

import { Athena, type ClientOptions } from "athena-client";

export const url = process.env.ATHENA_URL!;
export const token = process.env.ATHENA_TOKEN!;
export const connect = (options?: ClientOptions) => new Athena({ url, token, ...options });

/** The address of a server that lasts as long as the test. */
export async function serve(t: TestContext, listener: RequestListener): Promise<string> {
  const server = createServer(listener).listen(0, "127.0.0.1");
  await once(server, "listening");
  t.after(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

/** A client behind a proxy that passes every request on, but spoils the first answer. */
export async function flaky(t: TestContext, fault: "drop" | 503) {
  const bodies: string[] = [];
  const proxy = await serve(t, (request, response) => {
    void text(request).then(async (body) => {
      bodies.push(body);
      const headers = { authorization: `Bearer ${token}`, "content-type": "application/json" };
      const answer = await (
        await fetch(`${url}/graphql`, { method: "POST", headers, body })
      ).text();
      if (bodies.length > 1) response.end(answer);
      else if (fault === "drop") response.destroy();
      else response.writeHead(fault).end("<h1>Try later</h1>");
    });
  });
  return { client: connect({ url: proxy }), bodies };
}
