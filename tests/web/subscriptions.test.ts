import assert from "node:assert/strict";
import { test } from "node:test";

import { InvalidArgumentError, type TypedDocument, UnauthenticatedError } from "athena-client";

import { connect } from "./support.js";

const athena = connect();
const memory = await athena.memory();

async function first<T>(changes: AsyncIterable<T>): Promise<T | undefined> {
  for await (const change of changes) return change;
}

test("a second loop goes on where the first stopped", async () => {
  const changes = await athena.eventChanged();
  await memory.store("question", "answer");
  assert.equal((await first(changes))?.event?.content, "question");
  const second = await first(changes);
  assert.equal(second?.event?.content, "answer");
  assert.equal(changes.cursor, second.cursor);
});

for (const moment of ["connecting", "connected"]) {
  test(`an abort when ${moment} ends the loop quietly`, async () => {
    const stop = new AbortController();
    const states: string[] = [];
    const onState = (state: string) => {
      states.push(state);
      if (state === moment) setImmediate(() => stop.abort());
    };
    const after = await athena.getFeedCursor();
    const changes = await athena.eventChanged({ after }, { signal: stop.signal, onState });
    assert.equal(await first(changes), undefined);
    assert.equal(states.at(-1), "closed");
  });
}

test("a token that the socket refuses throws", async () => {
  const changes = await connect({ token: "nonsense" }).eventChanged({ after: "0" });
  await assert.rejects(first(changes), UnauthenticatedError);
});

test("a subscription of one's own is typed, and must be able to resume", async () => {
  const document: TypedDocument<{ eventChanged: { kind: string } }, object> =
    "subscription ($after: String) { eventChanged(after: $after) { cursor kind } }";
  const changes = await athena.subscribe(document, {});
  const blind = await athena.subscribe(document.replace("cursor", ""), {});
  await memory.store("hello");
  assert.equal((await first(changes))?.eventChanged.kind, "STORED");
  await assert.rejects(first(blind), /must select the field cursor/);
  await assert.rejects(athena.subscribe("subscription { eventChanged { cursor } }", {}), /\$after/);
  for (const broken of [document.replace("kind", "nonsense"), document.replace("}", "")]) {
    await assert.rejects(first(await athena.subscribe(broken, {})), InvalidArgumentError);
  }
});
