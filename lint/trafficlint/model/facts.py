"""What the user tells us that the files may not show."""

import re
from collections.abc import Iterator, Mapping
from enum import StrEnum
from types import MappingProxyType
from typing import NamedTuple

from trafficlint.limits import UsageError

LANGUAGES = ("cpp", "go", "java", "node", "php", "python", "ruby")


class Platform(StrEnum):
    PROXYLESS = "proxyless"
    MESH = "mesh"
    GLOBAL = "global"
    CLASSIC = "classic"
    REGIONAL = "regional"
    INTERNAL = "internal"

    @property
    def noun(self) -> str:
        return _NOUNS[self]


_NOUNS = {
    Platform.PROXYLESS: "proxyless gRPC",
    Platform.MESH: "Cloud Service Mesh with Envoy",
    Platform.GLOBAL: "the global external load balancer",
    Platform.CLASSIC: "the classic load balancer",
    Platform.REGIONAL: "the regional external load balancer",
    Platform.INTERNAL: "the internal load balancer",
}


class Client(NamedTuple):
    """A gRPC client library. An empty `version` means a current one."""

    language: str
    version: tuple[int, ...]

    @staticmethod
    def parse(text: str) -> "Client":
        language, _, version = text.lower().replace("c++", "cpp").partition("@")
        numbers = version.removeprefix("v").split(".") if version else []
        if language not in LANGUAGES or not all(re.fullmatch("[0-9]{1,8}", n) for n in numbers):
            raise UsageError(
                f'client "{text}" should look like java@1.47; '
                f"the languages are {', '.join(LANGUAGES)}"
            )
        return Client(language, tuple(map(int, numbers)))

    def __str__(self) -> str:
        return f"{self.language} {'.'.join(map(str, self.version))}".strip()


class Variables(Mapping[str, str]):
    """The values of `--var` and `vars`. The name of each one that is looked up goes into `used`."""

    def __init__(self, values: Mapping[str, str], used: set[str]) -> None:
        self._values = values
        self._used = used

    def __getitem__(self, name: str) -> str:
        value = self._values[name]
        self._used.add(name)
        return value

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)


class Facts(NamedTuple):
    platform: Platform | None = None
    cmek: bool = False
    project: str | None = None
    location: str | None = None
    variables: Mapping[str, str] = MappingProxyType({})
    var_files: tuple[str, ...] = ()
    clients: tuple[Client, ...] = ()
