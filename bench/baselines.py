"""Plain keyword search and plain vector search, to read Athena's recall against."""

import re
from collections import Counter
from collections.abc import Sequence
from math import log

import numpy as np
import Stemmer

from athena.language.passages import attributed
from bench.datasets import Message
from bench.run import TOP, Finder, Run, Stored

K1, B = 1.2, 0.75


def bm25(messages: Sequence[Message]) -> Finder:
    stemmer = Stemmer.Stemmer("english")

    def stems(text: str) -> Counter[str]:
        return Counter(stemmer.stemWords(re.findall(r"\w+", text.lower())))

    documents = [stems(attributed(message.speaker, message.text)) for message in messages]
    lengths = np.array([document.total() for document in documents])
    damping = K1 * (1 - B + B * lengths / lengths.mean())

    def find(query: str) -> list[str]:
        scores = np.zeros(len(documents))
        for stem in stems(query):
            counts = np.array([document.get(stem, 0) for document in documents])
            having = np.count_nonzero(counts)
            rarity = log(1 + (len(documents) - having + 0.5) / (having + 0.5))
            scores += rarity * counts / (counts + damping)
        return [messages[row].id for row in np.argsort(-scores, kind="stable")[:TOP]]

    return find


def vectors(run: Run, stored: Stored) -> Finder:
    """Ranks each message by the nearest of the passages that the server embedded."""
    sql = run.server.sql
    rows = sql.fetch(
        """SELECT e.id::text, p.embedding FROM passages p JOIN events e USING (owner, seq)
           WHERE owner = $1""",
        sql.session_of(stored.client)["owner"],
    )
    matrix = np.stack([row["embedding"] for row in rows])

    def find(query: str) -> list[str]:
        order = np.argsort(-(matrix @ run.embedder.embed([query])[0]))
        return list(dict.fromkeys(stored.message_ids[rows[row]["id"]] for row in order))[:TOP]

    return find
