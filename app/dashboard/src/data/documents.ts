/** What the page asks for beyond the client's own operations. */
import {
  type EventFieldsFragment,
  EventFieldsFragmentDoc,
  type PageFieldsFragment,
  type SessionFieldsFragment,
  type TypedDocument,
} from "athena-client";

export interface Page<T> {
  nodes: T[];
  pageInfo: PageFieldsFragment;
}

export type Stream = Pick<
  SessionFieldsFragment,
  "id" | "agentId" | "projectId" | "channel" | "threadId"
>;

export interface PlacedEvent extends EventFieldsFragment {
  session: Stream;
  chain: { id: string; topic: string } | null;
}

export const LatestEvents: TypedDocument<
  { user: { events: Page<PlacedEvent> } },
  { user: string; after: string | null }
> = `
  query LatestEvents($user: String!, $after: String) {
    user(id: $user) {
      events(first: 40, after: $after) {
        nodes {
          ...EventFields
          session { id agentId projectId channel threadId }
          chain { id topic }
        }
        pageInfo { hasNextPage endCursor }
      }
    }
  }
  ${String(EventFieldsFragmentDoc)}`;

type Count = { totalCount: number };

export const Totals: TypedDocument<
  { user: { backlog: number; events: Count; chains: Count; facts: Count } },
  { user: string }
> = `
  query Totals($user: String!) {
    user(id: $user) {
      backlog
      events(first: 1) { totalCount }
      chains(first: 1) { totalCount }
      facts(first: 1) { totalCount }
    }
  }`;

export interface Member {
  id: string;
  backlog: number;
  heat: { overallHeat: number; totalInteractions: number; lastActivity: string | null };
}

export const Members: TypedDocument<{ users: Page<Member> }, { after: string | null }> = `
  query Members($after: String) {
    users(first: 500, after: $after) {
      nodes { id backlog heat { overallHeat totalInteractions lastActivity } }
      pageInfo { hasNextPage endCursor }
    }
  }`;
