import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { json } from "node:stream/consumers";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";

import { serve } from "./support.js";

test("the chat agent gives its model what it was told in an earlier run", async (t) => {
  const model = await serve(t, (request, response) => {
    void json(request).then((body) => {
      const { messages } = body as { messages: [{ content: string }] };
      response.end(JSON.stringify({ choices: [{ message: messages[0] }] }));
    });
  });
  const chat = async (line: string) => {
    const env = {
      ...process.env,
      OPENAI_BASE_URL: model,
      OPENAI_MODEL: "echo",
      OPENAI_API_KEY: "",
    };
    const agent = fileURLToPath(new URL("chat_agent.js", import.meta.url));
    const running = promisify(execFile)(process.execPath, [agent], { env });
    running.child.stdin!.end(`${line}\n`);
    return (await running).stdout;
  };
  assert.doesNotMatch(await chat("My dog is called Biscuit."), /Biscuit/);
  assert.match(await chat("What is my dog called?"), /Biscuit/);
});
