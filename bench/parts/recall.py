"""How much of each question's evidence is among the first ten events found."""

from collections.abc import Iterator

from bench import baselines
from bench.results import Row
from bench.run import Run, mean_recall

TARGETS = {"LoCoMo": 0.82, "BEAM": 0.66}


def measure(run: Run) -> Iterator[Row]:
    for name, conversations in run.conversations.items():
        stored = run.stored(conversations)
        beside = {
            "BM25 alone": mean_recall(stored, lambda s: baselines.bm25(s.conversation.messages)),
            "vectors alone": mean_recall(stored, lambda s: baselines.vectors(run, s)),
        }
        ours = mean_recall(stored, lambda s: s.found)
        yield Row(f"Recall@10, {name}", ours, at_least=TARGETS[name], beside=beside)
