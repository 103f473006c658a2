"""A terminal chat agent that remembers, for any OpenAI-compatible model.

    pip install ./graphql/clients/python openai
    export ATHENA_TOKEN=$(athena token --tenant home --user me)
    export OPENAI_BASE_URL=http://127.0.0.1:11434/v1 OPENAI_API_KEY=unused
    python examples/chat_agent.py MODEL

It keeps no history of its own: the latest turns and all that is older come from Athena.
"""

import argparse
import sys

from athena_client import Athena, AthenaError, Session
from openai import OpenAI, OpenAIError

INSTRUCTIONS = "You are a helpful assistant. Use what you remember of the user where it helps."


def answer(llm: OpenAI, model: str, session: Session, message: str) -> str:
    memory = session.prompt(message)
    completion = llm.chat.completions.create(
        model=model,
        messages=[
            {"role": "system", "content": f"{INSTRUCTIONS}\n\n{memory}"},
            {"role": "user", "content": message},
        ],
    )
    reply = completion.choices[0].message.content or ""
    session.store(message, reply or None)
    return reply


def main() -> None:
    parser = argparse.ArgumentParser(description="Chat with a model that remembers you.")
    parser.add_argument("model", help="the model's name at OPENAI_BASE_URL")
    parser.add_argument("--thread", help="a separate chat, which shares the long-term memory")
    arguments = parser.parse_args()
    with Athena() as athena, OpenAI() as llm:
        session = athena.session(agent_id="chat", thread_id=arguments.thread)
        print("Type a message, or Ctrl-D to leave.", file=sys.stderr)
        for line in sys.stdin:
            if message := line.strip():
                print(answer(llm, arguments.model, session, message), flush=True)
        athena.close_topic(session.id)


if __name__ == "__main__":
    try:
        main()
    except (AthenaError, OpenAIError) as error:
        sys.exit(f"{type(error).__name__}: {error}")
