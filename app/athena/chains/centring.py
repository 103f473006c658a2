"""Gives a vector to chains that have their description: imported ones, and all after a reembed."""

from athena.chains.forming import chain_turns
from athena.chains.merging import centroid
from athena.embedding.embedder import Embedder
from athena.language.terms import term_ids
from athena.storage.database import Connection
from athena.storage.locks import user_locked
from athena.storage.tables import User
from athena_sql import sql

BITE_CHAINS = 100


async def centre_bite(embedder: Embedder, connection: Connection, user: User) -> bool:
    """True if there may be more. The user's events must have been indexed."""
    chains = await connection.fetch(sql("chains.uncentred"), user.owner, BITE_CHAINS)
    rows = []
    for id, words in chains:
        turns = await chain_turns(embedder, connection, user, id)
        if not turns:  # deleted meanwhile, which the lock below will find
            continue
        rows.append((user.owner, id, term_ids(words).tobytes(), centroid(turns)))
    if chains:
        async with user_locked(connection, user):
            await connection.executemany(sql("chains.centre"), rows)
    return len(chains) == BITE_CHAINS
