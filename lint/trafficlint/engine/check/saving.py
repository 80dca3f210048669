"""Write users' files, changing nothing but what was meant."""

import os
import stat
from collections.abc import Iterable, Mapping
from contextlib import suppress

from trafficlint.engine.check.draft import Draft
from trafficlint.limits import UsageError
from trafficlint.source import display_path
from trafficlint.wording import reason_of


def save(path: str, content: bytes, *, replacing: bytes | None = None) -> None:
    """All or nothing. A link stays a link, and the file keeps its mode and owner.

    With `replacing`, the file must still hold those bytes at the last moment.
    """
    target = os.path.realpath(path)
    draft = os.path.join(os.path.dirname(target), f".trafficlint-{os.urandom(16).hex()}.tmp")
    exists = os.path.exists(target)
    try:
        if exists and not os.access(target, os.W_OK):
            raise PermissionError(0, "it is read-only")
        with open(draft, "xb") as file:
            if exists:
                status = os.stat(target)
                # Windows has no chown, and elsewhere only root may give a file away.
                with suppress(AttributeError, PermissionError):
                    os.chown(draft, status.st_uid, status.st_gid)
                os.chmod(draft, stat.S_IMODE(status.st_mode))
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        if replacing is not None:
            _require_unchanged(path, replacing)
        os.replace(draft, target)
    except OSError as error:
        raise _not_written(path, error) from None
    finally:
        with suppress(OSError):
            os.remove(draft)


def save_report(path: str, lines: Iterable[str]) -> None:
    content = "".join(f"{line}\n" for line in lines).encode(errors="backslashreplace")
    # A pipe, or a name such as /dev/stdout, cannot be replaced.
    is_stream = os.path.exists(path) and (path.startswith("/dev/std") or not os.path.isfile(path))
    try:
        if is_stream:
            with open(path, "ab") as stream:
                stream.write(content)
        else:
            os.makedirs(os.path.dirname(path) or ".", exist_ok=True)
            save(path, content)
    except OSError as error:
        raise _not_written(path, error) from None


def _not_written(path: str, error: OSError) -> UsageError:
    return UsageError(f"cannot write {display_path(path)}: {reason_of(error)}")


def changed_meanwhile(path: str) -> UsageError:
    return UsageError(f"{display_path(path)} changed while it was being fixed; run this again")


def _require_unchanged(path: str, original: bytes) -> None:
    with open(path, "rb") as file:
        if file.read() != original:
            raise changed_meanwhile(path)


def save_drafts(drafts: Mapping[str, Draft]) -> None:
    # A file and a link to it may both have been checked.
    targets = {os.path.realpath(path): (path, draft) for path, draft in drafts.items()}
    # One fix may span files, so none is written if any is already out of date.
    for path, draft in targets.values():
        _require_unchanged(path, draft.original)
    failures = []
    for path, draft in targets.values():
        try:
            save(path, draft.content, replacing=draft.original)
        except UsageError as error:
            failures.append(str(error))
    if failures:
        raise UsageError("; ".join(failures))
