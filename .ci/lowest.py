"""Print each dependency in pyproject.toml, pinned to the lowest version that its range allows."""

import tomllib
from pathlib import Path

for line in tomllib.loads(Path("pyproject.toml").read_text())["project"]["dependencies"]:
    print(line.replace(">=", "==", 1))
