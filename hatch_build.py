"""Builds the dashboard into the wheel. Without npm, the wheel has the API alone."""

import shutil
import subprocess
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class Dashboard(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":  # the Makefile builds it, and only when it has changed
            return
        npm = shutil.which("npm")
        if npm is None:
            self.app.display_warning("npm is missing, so the dashboard is not built.")
            return
        for arguments in (["ci"], ["run", "build"]):
            if subprocess.run([npm, *arguments], cwd=self.root).returncode:
                self.app.display_warning("npm failed, so the dashboard is not built.")
                return
