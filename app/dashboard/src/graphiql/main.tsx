import { createGraphiQLFetcher } from "@graphiql/toolkit";
import { GraphiQL } from "graphiql";
import "graphiql/style.css";
import { createClient } from "graphql-ws";
import { createRoot } from "react-dom/client";

import { storedToken, takeLink } from "../access/token";
import "./page.css";

const FIRST_QUERY = `# Calls carry the token that this tab signed in with on the dashboard.
# To use another, add {"authorization": "Bearer …"} under Headers.

{
  health {
    status
  }
  users(first: 10) {
    nodes {
      id
      persona {
        summary
      }
    }
  }
}
`;

takeLink();
const token = storedToken();
const signedIn: Record<string, string> = token ? { authorization: `Bearer ${token}` } : {};
const url = `${location.origin}/graphql`;

createRoot(document.getElementById("root")!).render(
  <GraphiQL
    defaultQuery={FIRST_QUERY}
    fetcher={(request, options) => {
      const headers = new Headers(signedIn);
      for (const [name, value] of Object.entries(options?.headers ?? {})) {
        headers.set(name, String(value));
      }
      const sent = Object.fromEntries(headers);
      const wsClient = createClient({ url: url.replace(/^http/, "ws"), connectionParams: sent });
      const fetcher = createGraphiQLFetcher({ url, wsClient, enableIncrementalDelivery: false });
      return fetcher(request, { ...options, headers: sent });
    }}
  />,
);
