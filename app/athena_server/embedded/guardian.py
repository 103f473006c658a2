"""A script that runs one command, and stops it once its own standard input closes.

The server holds the other end of that pipe, so it closes however the server ends, `kill -9`
included. Linux's parent-death signal would do the same, but macOS has nothing like it.
"""

import json
import os
import signal
import subprocess
import sys
import threading
import time

# Popen's options for the command. Not an argument, which every user could read.
OPTIONS_VARIABLE = "GUARDIAN_OPTIONS"
CANNOT_EXECUTE = 127
KILLED_BY_SIGNAL = 128


def guard(command: list[str], stop_signal: int, patience: float) -> int:
    options = json.loads(os.environ.pop(OPTIONS_VARIABLE))
    # A signal sent to the whole group is for the command, which must not be left unguarded.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: None)
    try:
        process = subprocess.Popen(command, stdin=subprocess.DEVNULL, **options)
    except OSError as error:
        print(f"Can't run {command[0]}: {error}", file=sys.stderr)
        return CANNOT_EXECUTE

    def stop_when_released() -> None:
        os.read(sys.stdin.fileno(), 1)
        process.send_signal(stop_signal)
        time.sleep(patience)
        os.killpg(0, signal.SIGKILL)

    threading.Thread(target=stop_when_released, daemon=True).start()
    status = process.wait()
    return status if status >= 0 else KILLED_BY_SIGNAL - status


if __name__ == "__main__":
    sys.exit(guard(sys.argv[3:], int(sys.argv[1]), float(sys.argv[2])))
