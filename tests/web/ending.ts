/** Prints a subscription's states, and the name of the error that ends it. */
import { connect } from "./support.js";

try {
  const options = { onState: (state: string) => console.log(state) };
  for await (const change of await connect().eventChanged({ after: process.env.AFTER }, options)) {
    console.log(change.kind);
  }
} catch (error) {
  console.log((error as Error).name);
}
