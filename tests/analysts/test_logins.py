import re
from pathlib import Path
from urllib.parse import urlsplit

import asyncpg
import pytest

from tests.analysts.logins import add, logged_in
from tests.harness import unique

DOCS = Path(__file__).parents[2] / "docs"


async def test_an_analyst_of_any_name_is_added_listed_and_cut_off(server, api, session):
    name = unique("Zoë \"; DROP ROLE x; --'@/%s")
    url = add(server, api.tenant, "--timeout", "7", name=name)
    assert f"{name}\t{api.tenant}\t7 s\n" in server.run("analyst", "list").stdout
    async with logged_in(url) as analyst:
        assert await analyst.fetchval("SHOW statement_timeout") == "7s"
        assert await analyst.fetchval("SELECT id::text FROM sessions") == session.id
        assert server.run("analyst", "remove", name).returncode == 0
        with pytest.raises((asyncpg.InterfaceError, asyncpg.PostgresError, OSError)):
            await analyst.fetchval("SELECT 1")
    with pytest.raises(asyncpg.InvalidPasswordError):
        await asyncpg.connect(url)


async def test_tcp_takes_only_an_analysts_password_to_athenas_database(server):
    url = urlsplit(add(server, "tenant"))
    place = f"127.0.0.1:{url.port}"
    for refused in (
        f"{url.username}:wrong@{place}/athena",
        f"{url.netloc}/postgres",
        f"athena:{urlsplit(server.database_url).password}@{place}/athena",
    ):
        with pytest.raises(asyncpg.InvalidAuthorizationSpecificationError):
            await asyncpg.connect(f"postgresql://{refused}")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("add", "athena", "--tenant", "t"), "already has a role"),
        (("add", "public", "--tenant", "t"), "reserves"),
        (("add", "n" * 64, "--tenant", "t"), "63 bytes"),
        (("remove", "athena"), "no analyst"),
    ],
)
def test_a_name_that_is_not_free_to_use_is_refused(server, arguments, cause):
    done = server.run("analyst", *arguments)
    assert (done.returncode, done.stdout) == (1, "")
    assert cause in done.stderr


async def test_a_later_role_of_the_same_name_sees_nothing_and_is_left(server, db, api, session):
    url = add(server, api.tenant, name=(name := unique("analyst")))
    await db.execute(f"""DROP OWNED BY "{name}"; DROP ROLE "{name}";
        CREATE ROLE "{name}" LOGIN PASSWORD '{urlsplit(url).password}'""")
    async with logged_in(url) as stranger:
        assert await stranger.fetch("SELECT FROM analytics.sessions") == []
        assert server.run("analyst", "remove", name).returncode == 0
        assert await stranger.fetchval("SELECT current_user") == name


async def test_an_ordinary_owner_manages_analysts_after_the_documented_grants(server, db):
    owner = unique("owner").replace("-", "_")
    place = f"/{owner}?{urlsplit(server.database_url).query}"
    settings = {"database_url": f"postgresql://{owner}:choose-one@{place}"}
    setup = re.search(r"```sql\n(CREATE ROLE.*?)```", (DOCS / "deployment.md").read_text(), re.S)[1]
    assert server.run("sql", input=setup.replace("memory", owner)).stderr == ""
    refused = server.run("analyst", "add", unique("analyst"), "--tenant", "t", **settings)
    assert "docs/sql.md" in refused.stderr

    grants = re.search(r"```pgsql\n(.*?)```", (DOCS / "sql.md").read_text(), re.S)[1]
    server.run("sql", input=f"\\connect {owner}\n{grants.replace('memory', owner)}")
    url = add(server, "t", name=(name := unique("analyst")), **settings)
    async with logged_in(settings["database_url"]) as connection:
        await connection.execute(
            "INSERT INTO athena.users (tenant_id, user_id) VALUES ('t', 'ours'), ('u', 'theirs')"
        )
    async with logged_in(url) as analyst:
        assert await analyst.fetchval("SELECT array_agg(user_id) FROM users") == ["ours"]
        assert server.run("analyst", "remove", name, **settings).stderr == ""
    assert await db.fetch("SELECT FROM pg_roles WHERE rolname = $1", name) == []


async def test_sql_runs_psql_as_the_owner_and_passes_on_its_status(server, api, session):
    done = server.run("sql", "-c", "SELECT current_user, id FROM analytics.sessions")
    assert done.returncode == 0
    assert re.search(rf"athena +\| {session.id}", done.stdout)
    failed = server.run("sql", "-c", "SELECT 1 / 0")
    assert failed.returncode == 1
    assert "division by zero" in failed.stderr
