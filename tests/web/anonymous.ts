/** Stores a message with no token, and prints it as the subscription delivers it. */
import { connect } from "./support.js";

const athena = connect({ token: undefined, tenant: crypto.randomUUID() });
const changes = await athena.eventChanged({ userId: "visitor" });
await (await athena.memory({ userId: "visitor" })).store("No token here");
for await (const change of changes) {
  console.log(change.event?.content);
  break;
}
