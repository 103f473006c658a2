"""Runs mem0 in its own environment, for `bench.parts.mem0`. It imports nothing of Athena's.

Requests and answers are lines of JSON on stdin and stdout. To embed a text it asks back, so mem0
uses the very embedder that Athena does, and the time spent asking is kept out of mem0's own.
"""

import json
import sys
import time
from typing import Any

from mem0 import Memory  # type: ignore[import-not-found]

PIPE, sys.stdout = sys.stdout, sys.stderr  # mem0 prints notices


def send(**message: object) -> None:
    print(json.dumps(message), file=PIPE, flush=True)


class BorrowedEmbedder:
    overhead_seconds = 0.0

    def embed(self, text: str, memory_action: str | None = None) -> Any:
        start = time.perf_counter()
        send(embed=text)
        answer = json.loads(input())
        self.overhead_seconds += time.perf_counter() - start - answer["seconds"]
        return answer["vector"]

    def embed_batch(self, texts: list[str], memory_action: str | None = None) -> list[Any]:
        return [self.embed(text) for text in texts]


def main() -> None:
    # mem0 builds these two clients whatever happens. Neither is ever called.
    unused = {"provider": "openai", "config": {"api_key": "unused"}}
    store = {"provider": "pgvector", "config": json.loads(input())}
    memory = Memory.from_config({"vector_store": store, "llm": unused, "embedder": unused})
    memory.embedding_model = embedder = BorrowedEmbedder()
    for request in map(json.loads, sys.stdin):
        embedder.overhead_seconds, start = 0.0, time.perf_counter()
        if "add" in request:
            answer = memory.add(request["add"], user_id=request["user"], infer=False)
        else:
            user = {"user_id": request["user"]}
            answer = memory.search(request["search"], filters=user, top_k=request["top"])
        seconds = time.perf_counter() - start - embedder.overhead_seconds
        send(ids=[result["id"] for result in answer["results"]], seconds=seconds)


if __name__ == "__main__":
    main()
