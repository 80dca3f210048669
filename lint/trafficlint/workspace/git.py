"""Run git so that it only reads, and only the repository that a folder is in."""

import os

from trafficlint.imports import deferred

# It wants that module only for pipes of text.
with deferred("locale"):
    import subprocess

# In a hook these would name the wrong work tree for any other folder.
_SET_FOR_HOOKS = ("GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE")


def start_git(folder: str, *arguments: str) -> subprocess.Popen[bytes]:
    """Raises OSError without git. fsmonitor would run a program, and a partial clone fetch."""
    environment = {name: value for name, value in os.environ.items() if name not in _SET_FOR_HOOKS}
    return subprocess.Popen(
        ["git", "-c", "core.fsmonitor=false", *arguments],
        cwd=folder,
        env=environment | {"GIT_NO_LAZY_FETCH": "1"},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
    )


def run_git(folder: str, *arguments: str, stdin: bytes = b"") -> subprocess.CompletedProcess[bytes]:
    with start_git(folder, *arguments) as git:
        output, errors = git.communicate(stdin)
    return subprocess.CompletedProcess(git.args, git.returncode, output, errors)
