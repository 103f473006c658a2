/** Writes before, during and after a restart, and prints what one subscription saw. */
import { once } from "node:events";

import { connect } from "./support.js";

const athena = connect({ retries: 20 });
const memory = await athena.memory();
const states: string[] = [];
const changes = await athena.eventChanged({}, { onState: (state) => states.push(state) });

async function writeThroughRestart() {
  console.log("ready");
  await once(process.stdin, "data");
  // Creating a session isn't safe to repeat, but a refused connection reached nobody.
  const [another] = await Promise.all([athena.memory(), memory.store("during")]);
  await another.store("after");
}

await memory.store("before");
const seen = [];
for await (const { event } of changes) {
  seen.push(event?.content);
  if (seen.length === 1) void writeThroughRestart();
  if (event?.content === "after") break;
}
console.log(seen.join());
console.log(states.join());
