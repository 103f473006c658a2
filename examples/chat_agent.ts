/**
 * A chat agent with memory, for any OpenAI-compatible model. It answers each line of its input.
 *
 * It reads ATHENA_URL, ATHENA_TOKEN, OPENAI_BASE_URL, OPENAI_API_KEY and OPENAI_MODEL.
 */
import { createInterface } from "node:readline";

import { Athena } from "athena-client";

const { ATHENA_URL, ATHENA_TOKEN, OPENAI_BASE_URL, OPENAI_API_KEY, OPENAI_MODEL } = process.env;
if (!OPENAI_BASE_URL || !OPENAI_MODEL) throw new Error("Set OPENAI_BASE_URL and OPENAI_MODEL");

async function answer(remembered: string, message: string): Promise<string> {
  const response = await fetch(`${OPENAI_BASE_URL}/chat/completions`, {
    method: "POST",
    headers: {
      "content-type": "application/json",
      ...(OPENAI_API_KEY && { authorization: `Bearer ${OPENAI_API_KEY}` }),
    },
    body: JSON.stringify({
      model: OPENAI_MODEL,
      messages: [
        { role: "system", content: `You are a helpful assistant.\n\n${remembered}` },
        { role: "user", content: message },
      ],
    }),
  });
  if (!response.ok) throw new Error(`The model answered HTTP ${response.status}`);
  const { choices } = (await response.json()) as { choices: [{ message: { content: string } }] };
  return choices[0].message.content;
}

const athena = new Athena({ url: ATHENA_URL, token: ATHENA_TOKEN });
const memory = await athena.memory({ agentId: "chat" });

for await (const message of createInterface({ input: process.stdin })) {
  if (!message.trim()) continue;
  const reply = await answer(await memory.prompt(message), message);
  await memory.store(message, reply);
  console.log(reply);
}
