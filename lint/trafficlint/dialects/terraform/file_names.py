"""What Terraform, OpenTofu and Terragrunt take a file for, by its name."""

import os
from collections.abc import Iterator, Sequence


def is_source(path: str) -> bool:
    return path.endswith((".tf", ".tofu", ".tf.json", ".tofu.json"))


def is_var_file(path: str) -> bool:
    return path.endswith((".tfvars", ".tfvars.json"))


def stem_of(path: str) -> str:
    """`prod` for `envs/prod.tfvars.json`."""
    return os.path.basename(path).removesuffix(".json").rpartition(".")[0]


def folders_upwards(folder: str) -> Iterator[str]:
    """The folder, and then each one above it."""
    yield folder
    while (parent := os.path.dirname(folder)) != folder:
        yield parent
        folder = parent


def repository_of(folder: str) -> str | None:
    tops = (top for top in folders_upwards(folder) if os.path.exists(os.path.join(top, ".git")))
    return next(tops, None)


def sources_among(names: Sequence[str]) -> list[str]:
    """`x.tofu` takes the place of `x.tf`, and `x.tofu.json` that of `x.tf.json`."""
    sources = [*filter(is_source, names)]
    tofu = (name for name in sources if name.endswith((".tofu", ".tofu.json")))
    replaced = {".tf".join(name.rsplit(".tofu", 1)) for name in tofu}
    return [name for name in sources if name not in replaced]


def loaded_among(names: Sequence[str]) -> list[str]:
    """The variable files that Terraform loads by itself, in its order."""
    plain = [name for name in ("terraform.tfvars", "terraform.tfvars.json") if name in names]
    return plain + [name for name in names if name.endswith((".auto.tfvars", ".auto.tfvars.json"))]
