"""How the start of a path is completed to a whole one."""

from collections.abc import Callable

from trafficlint.platforms.profile import Profile


def _http_ending(start: str) -> str | None:
    """What makes a whole path of its start. None if nothing does."""
    if not start:
        return "/"
    return "" if start.startswith("/") else None


def _grpc_ending(start: str) -> str | None:
    """Likewise, for a call's path, which is /service/method."""
    if start in ("", "/"):
        return "/pkg.Service/Method"[len(start) :]
    before, *names = start.split("/")
    if before or len(names) > 2 or not names[0]:
        return None
    if len(names) == 1:
        return "/Method"
    return "" if names[1] else "Method"


def ending_for(profile: Profile) -> Callable[[str], str | None]:
    return _grpc_ending if profile.is_proxyless else _http_ending
