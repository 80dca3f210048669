"""Registry and git modules: where `terraform init` has put them, and which may hold ours."""

import json
import os
import re
from typing import NamedTuple

from trafficlint.dialects.terraform.versions import satisfies
from trafficlint.source import Source

MANIFEST = os.path.join(".terraform", "modules", "modules.json")
_OUR_WORDS = (
    r"(?<![a-z])(?:[gxia]?lb|gclb|queues?|tasks)(?![a-z])|load-?_?balanc|cloud-?_?tasks|url-?_?map"
)
_OTHER_CLOUDS = r"(?<![a-z])(?:aws|azure|azurerm|alicloud|oci|ibm|openstack|hcloud)(?![a-z])"
_GOOGLES = r"terraform-google-modules/|googlecloudplatform/"


def looks_like_ours(source: str) -> bool:
    """Whether a module's address says that it makes a load balancer or a queue."""
    source = source.lower()
    return bool(re.search(_OUR_WORDS, source)) and not re.search(_OTHER_CLOUDS, source)


def may_be_ours(source: str) -> bool:
    """Google's modules are named for what they make. Anyone else's may make anything."""
    return looks_like_ours(source) or not re.search(f"{_OTHER_CLOUDS}|{_GOOGLES}", source.lower())


def is_local(source: str) -> bool:
    return source.startswith(("./", "../"))


class Installed(NamedTuple):
    source: str
    version: str
    folder: str

    def serves(self, source: str, constraint: str) -> bool:
        """Whether `init` would keep this copy for a call."""
        is_same = _normalised(self.source) == _normalised(source)
        return is_same and (not constraint or satisfies(self.version, constraint))


def read_manifest(source: Source, root: str) -> dict[str, Installed]:
    """By the names of the calls that lead to each module, joined by dots."""
    try:
        return {
            entry["Key"]: Installed(
                str(entry["Source"]),
                str(entry.get("Version", "")),
                os.path.normpath(os.path.join(root, entry["Dir"].replace("\\", "/"))),
            )
            for entry in json.loads(source.text)["Modules"]
            if not is_local(entry["Source"])
        }
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return {}


def _normalised(source: str) -> tuple[str, str, str]:
    """The package, folder and query, without what `init` adds to a short address."""
    address, _, query = source.partition("?")
    address = re.sub(r"^(?:\w+::)?(?:\w+://)?(?:git@)?", "", address)
    package, _, folder = address.partition("//")
    package = re.sub(r"^registry\.(?:terraform\.io|opentofu\.org)/|\.git$", "", package)
    # The folder may also follow the query.
    query, _, late_folder = query.partition("//")
    steps = package.replace(":", "/").lower().split("/")
    if steps[0] in ("github.com", "bitbucket.org") and steps[3:]:
        steps, folder = steps[:3], "/".join(package.split("/")[3:])
    return "/".join(steps), os.path.normpath(folder or late_folder), query
