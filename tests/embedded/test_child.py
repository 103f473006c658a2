import os
import signal
import sys
import time

from athena_server.embedded import Child


def test_a_child_has_its_own_group_and_reports_its_exit_status():
    script = f"import os; raise SystemExit(3 if os.getpgrp() != {os.getpgrp()} else 4)"
    with Child([sys.executable, "-c", script]) as child:
        assert child.wait() == 3


def test_a_child_that_ignores_the_request_to_stop_is_killed(tmp_path):
    child = Child(["sh", "-c", "trap '' TERM; touch deaf; sleep 60"], cwd=tmp_path, patience=0.1)
    while not (tmp_path / "deaf").exists():
        time.sleep(0.01)
    assert child.stop() == -signal.SIGKILL
