"""Gives a vector to chains that have their description: imported ones, and all after a reembed."""

from athena.aside import bite_size, piece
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
    size = bite_size(user, BITE_CHAINS)
    chains = await connection.fetch(sql("chains.uncentred"), user.owner, size)
    if not chains:
        return False
    async with piece(embedder, connection, user, "describe", object_id=chains[0]["id"]):
        rows = [
            (user.owner, id, term_ids(words).tobytes(), centroid(turns))
            for id, words in chains
            if (turns := await chain_turns(embedder, connection, user, id))
        ]
        async with user_locked(connection, user):
            await connection.executemany(sql("chains.centre"), rows)
    return len(chains) == size
