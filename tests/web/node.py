"""Starts Node programs as a new user of a server."""

import os
import re
import subprocess
from contextlib import contextmanager
from pathlib import Path

from tests.harness import token, unique

ROOT = Path(__file__).parents[2]
DOC_EXAMPLES = re.findall(r"```ts\n(.*?)```", (ROOT / "docs/typescript.md").read_text(), re.DOTALL)


def new_token(seconds=3600):
    return token(seconds, tenant_id=unique("tenant"), user_id=unique("user"))


@contextmanager
def node(program, server, **variables):
    env = os.environ | {"ATHENA_URL": server.url, "ATHENA_TOKEN": new_token()} | variables
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(["node", program], env=env, text=True, **pipes) as process:
        try:
            yield process
        finally:
            process.kill()


def output(process, input=""):
    text, _ = process.communicate(input, timeout=90)
    assert process.returncode == 0, text
    return text
