import json
import subprocess
import sys

from tests.harness import ATHENA, environment

SCRIPT = """
import logging, sys
from athena_server.logs import start_logging
start_logging()
text = sys.argv[1]
try:
    raise ValueError(text)
except ValueError:
    logging.getLogger("uvicorn.error").exception("Exception in ASGI application\\n")
    logging.getLogger("dramatiq.worker").exception("Failed to process message %s.", text)
logging.getLogger("websockets").debug(f"< TEXT {text}")
logging.getLogger("athena.work").debug("Seen %d", 3)
"""


def test_libraries_log_json_without_values_or_messages_of_exceptions(folder):
    command = [sys.executable, "-P", "-c", SCRIPT, "marzipan"]
    env = environment(folder, log_level="debug")
    log = subprocess.run(command, env=env, capture_output=True, text=True).stderr
    uvicorn, dramatiq, own = map(json.loads, log.splitlines())
    assert uvicorn["error"] == dramatiq["error"] == "ValueError"
    assert "line 7" in uvicorn["stack"]
    assert own["message"] == "Seen 3"
    assert "marzipan" not in log


def test_an_unknown_level_is_refused_by_name(folder):
    env = environment(folder, log_level="loud")
    run = subprocess.run([*ATHENA, "status"], env=env, capture_output=True, text=True)
    assert run.returncode == 1 and "ATHENA_LOG_LEVEL must be one of" in run.stderr
