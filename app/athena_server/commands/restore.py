"""`athena restore`: schema, rows, graph and logins go in as one transaction."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, cast
from zipfile import ZipFile

from athena import analysts
from athena.errors import AthenaError, SetupError, Unavailable
from athena.facts.graph import draw
from athena.settings import Settings
from athena.storage.blobs import Blobs
from athena.storage.database import Connection
from athena.storage.migrations import MIGRATION_LOCK, run_migrations
from athena_server import embedded
from athena_server.commands.backup import blob_store, patient_connection, read_blob
from athena_server.commands.backup_file import Manifest, verified
from athena_server.embedded.port import home_port
from athena_sql import migrations, sql


def run(settings: Settings, source: Path) -> list[str]:
    """Returns what the operator should know about analysts' logins."""
    try:
        with verified(source) as (archive, manifest):
            if manifest.schema_version > len(migrations()):
                raise SetupError(
                    f"The backup is at schema version {manifest.schema_version}, newer than this "
                    f"Athena (version {len(migrations())}). Upgrade Athena."
                )
            with _database(settings, manifest) as url:
                return asyncio.run(_restore(settings, url, archive, manifest))
    except OSError as error:
        raise SetupError(f"Can't restore {source}: {error.strerror or error}") from None


@contextmanager
def _database(settings: Settings, manifest: Manifest) -> Iterator[str]:
    if settings.database_url:
        yield settings.database_url
        return
    home = settings.home
    with embedded.hold_home(home):
        # The backup's own payloads may be there, from a restore that was killed.
        own = {home / "blobs" / key for key in manifest.blobs}
        if any(path.is_file() and path not in own for path in home.glob("blobs/**/*")):
            raise SetupError(f"{home} already holds data, and a restore overwrites nothing.")
        home_port(home, manifest.port)
        with embedded.postgres(home, settings.cache, settings.age_source) as url:
            yield url


async def _restore(settings: Settings, url: str, archive: ZipFile, manifest: Manifest) -> list[str]:
    async with patient_connection(url) as connection, connection.transaction():
        await connection.execute("SELECT pg_advisory_xact_lock($1)", MIGRATION_LOCK)
        await _require_empty(connection, manifest)
        await _migrate(connection, manifest.schema_version)
        await _load(connection, archive, manifest)
        await _migrate(connection, len(migrations()))
        await _build_graph(connection)
        notices = await _add_analysts(settings, connection, manifest)
        if manifest.blobs:
            await _put_blobs(blob_store(settings), archive, manifest)
    return notices


async def _require_empty(connection: Connection, manifest: Manifest) -> None:
    if not await connection.fetchval(sql("backup.is_set_up")):
        await connection.execute(sql("setup.prepare"))
    elif await connection.fetchval(sql("backup.holds_data")):
        raise SetupError("The database already holds data, and a restore overwrites nothing.")
    elif await connection.fetchval(sql("reembed.others_connected")):
        raise SetupError("A server or a worker is using the database. Stop it first.")
    elif await connection.fetchval(sql("backup.version")) > manifest.schema_version:
        raise SetupError("The database has a newer schema than the backup. Use a new database.")


async def _migrate(connection: Connection, version: int) -> None:
    done = await connection.fetchval(sql("backup.version"))
    await run_migrations(connection, done, version)


async def _load(connection: Connection, archive: ZipFile, manifest: Manifest) -> None:
    async def on_all_tables(command: str) -> None:
        await connection.execute(
            await connection.fetchval(sql("backup.for_all_tables"), command, list(manifest.tables))
        )

    await on_all_tables("LOCK")
    if await connection.fetchval(sql("backup.holds_data")):
        raise SetupError("Data arrived in the database as the restore began. Nothing was restored.")
    await on_all_tables("TRUNCATE")  # of the rows that migrations put there
    for table, columns in manifest.tables.items():
        with cast(BinaryIO, archive.open(f"tables/{table}")) as rows:
            await connection.copy_to_table(
                table, schema_name="athena", columns=columns, source=rows, format="binary"
            )
    await connection.executemany(sql("backup.set_sequence"), manifest.sequences.items())
    await on_all_tables("ANALYZE")


async def _build_graph(connection: Connection) -> None:
    for (owner,) in await connection.fetch(sql("graph.owners")):
        await draw(connection, owner)
    await connection.execute("ANALYZE athena_graph.entity, athena_graph.fact")


async def _add_analysts(
    settings: Settings, connection: Connection, manifest: Manifest
) -> list[str]:
    """A login that can't be made is no reason to withhold the data."""
    notices = []
    rows = await connection.fetch(sql("analysts.take_all"))
    for row in rows:
        try:
            await analysts.create(connection, analysts.Analyst(*row))
        except AthenaError as error:
            notices.append(f"The analyst {row['name']!r} was left out. {error}")
    if rows and not settings.database_url and (port := home_port(settings.home)) != manifest.port:
        notices.append(f"Analysts now connect to port {port}.")
    return notices


async def _put_blobs(blobs: Blobs, archive: ZipFile, manifest: Manifest) -> None:
    added = []
    try:
        for key in manifest.blobs:
            data = archive.read(f"blobs/{key}")
            if (found := await read_blob(blobs, key)) is None:
                added.append(key)
                await blobs.put(key, data)
            elif found != data:
                raise SetupError(f"The blob store holds other data at {key}. Nothing was restored.")
    except BaseException:
        with suppress(Unavailable):
            await blobs.delete(added)
        raise
