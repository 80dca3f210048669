"""Which of a project's scripts and pipelines mention which, found without parsing any."""

import os
import re
from collections import defaultdict
from collections.abc import Collection
from functools import cached_property

from trafficlint.dialects.dialect import Context, matches
from trafficlint.dialects.gcloud import Form, any_hint, form_by_name, is_script
from trafficlint.dialects.gcloud.paths import without_comments
from trafficlint.sequences import reachable
from trafficlint.source import Source

_NAME = re.compile(r"[\w.+-]++")
# `source envs/$STAGE.sh` may name any file in that folder.
_IN_FOLDER = re.compile(r"(?:\bsource|\binclude|(?<![^\s;&])\.)[ \t].{0,200}?([\w-]++)/[^/\s]*[$*]")
_BY_WILDCARD = re.compile(r"(?<![\w-])([\w-]++)/[\w-]*+\*\.(?:ba)?sh")
_CONFIG = re.compile(rb"""--config[= ]["']?(?:\S{0,200}/)?([\w.-]+\.(?:ya?ml|json))""")
# These run a file that they need not name.
_RUNNERS = {
    Form.MAKE: r"(?:^|[:;&|-])[ \t]*make[ \t]",
    Form.CLOUD_BUILD: r"builds[\s\\]+submit",
}


def _names_in(text: str) -> set[str]:
    names = {*_NAME.findall(text)}
    if "make" in text or "submit" in text:
        names.update(form.value for form, run in _RUNNERS.items() if re.search(f"(?m){run}", text))
    if "*." in text:
        names.update(f"{name}/" for name in _BY_WILDCARD.findall(text))
    return names


def names_of(path: str) -> tuple[str, str]:
    """Those by which another file may mention it."""
    return os.path.basename(path), f"{os.path.basename(os.path.dirname(path))}/"


def _names_for(paths: Collection[str]) -> set[str]:
    """Those of `_names_in` by which another file may run one of these."""
    forms = {*map(form_by_name, paths)}
    runners = {form.value for form in _RUNNERS if form in forms}
    return runners.union(*map(names_of, paths))


class Mentions:
    # The pattern of the commands that are looked for.
    hint = any_hint()

    def __init__(self, context: Context) -> None:
        self.context = context
        self._above: dict[str, frozenset[str]] = {}

    def forget(self, path: str) -> None:
        self._above.clear()
        for name in ("listed", "pipelines", "_texts", "_leading", "_leading_names", "_users"):
            self.__dict__.pop(name, None)

    @cached_property
    def listed(self) -> frozenset[str]:
        return frozenset(self.context.all_files())

    @cached_property
    def pipelines(self) -> list[str]:
        return sorted(p for p in self.listed if form_by_name(p) not in (None, Form.MARKDOWN))

    @cached_property
    def _texts(self) -> dict[str, bytes]:
        """The start of each file that runs shell."""
        heads = ((path, self.context.head(path)) for path in self.context.files())
        texts = {path: head for path, head in heads if is_script(path, head)}
        # These are read so that a change to one is noticed.
        sources = filter(None, map(self.context.source, self.pipelines))
        texts |= {source.path: source.text.encode(errors="replace") for source in sources}
        # A build that one of them submits may have any name.
        builds = {os.fsdecode(name) for text in texts.values() for name in _CONFIG.findall(text)}
        if builds:
            named = (path for path in self.listed if os.path.basename(path) in builds)
            for source in filter(None, map(self.context.source, sorted(named))):
                texts[source.path] = source.text.encode(errors="replace")
        return texts

    @cached_property
    def _leading(self) -> dict[str, set[str]]:
        """Each file that leads to one of our commands, with the names in it."""
        found: dict[str, set[str]] = {}
        names: set[str] = set()
        pattern = self.hint
        while True:
            others = (path for path in self._texts if path not in found)
            words = {p: self._words(p) for p in others if matches(pattern, self._texts[p])}
            new = {path: each for path, each in words.items() if not found or each & names}
            if not new:
                return found
            found |= new
            names = _names_for(new)
            # A quick search, which every file that has one of those names passes.
            files = sorted({re.escape(os.path.basename(path)) for path in new})
            runners = [f"(?m:{run})" for form, run in _RUNNERS.items() if form.value in names]
            pattern = "|".join([*filter(str.isascii, files), *runners, r"\*\.(?:ba)?sh"])

    def _words(self, path: str) -> set[str]:
        text = without_comments(self._texts[path].decode(errors="replace"))
        paths = "\n".join(line for line in text.splitlines() if "/" in line)
        return {*_names_in(text), *(f"{name}/" for name in _IN_FOLDER.findall(paths))}

    @cached_property
    def _users(self) -> dict[str, set[str]]:
        """For each name, those that mention it: files that lead to ours, and what they may use."""
        unseen = defaultdict(list)
        for path in self._texts.keys() - self._leading.keys():
            unseen[os.path.basename(path)].append(path)
        users = defaultdict(set)
        pending = [*self._leading.items()]
        for path, words in pending:
            for word in words:
                users[word].add(path)
                pending += ((other, self._words(other)) for other in unseen.pop(word, ()))
        return users

    def involves(self, path: str) -> bool:
        return path in self._leading or any(map(self.above, names_of(path)))

    def matters(self, source: Source) -> bool:
        """Whether a run that starts in this file may come to one of our commands."""
        return self.leads(source) or matches(self.hint, source.text.encode(errors="replace"))

    def is_in(self, text: str) -> bool:
        """Whether shell text holds one of our commands, or names a file that leads to one."""
        if matches(self.hint, text.encode(errors="replace")):
            return True
        return not self._leading_names.isdisjoint(_names_in(text))

    @cached_property
    def _leading_names(self) -> set[str]:
        return _names_for(self._leading)

    def leads(self, source: Source) -> bool:
        return source.path in self._leading

    def calls(self, caller: str, path: str) -> bool:
        """Only where `above` finds the caller, or else the script would be read twice."""
        is_named = caller in self._users.get(os.path.basename(path), ())
        return is_named and path in self._leading and form_by_name(path) is None

    def calls_ours(self, path: str) -> bool:
        """Whether it names another file that leads to one of our commands."""
        own = {*names_of(path), *(form.value for form in _RUNNERS)}
        return bool(self._leading.get(path, set()) & self._leading_names - own)

    def above(self, name: str) -> frozenset[str]:
        """The files from which a run may come to a file of that name, and to our commands."""
        if name not in self._above:
            users = reachable(self._users.get(name, ()), self._users_of)
            self._above[name] = frozenset(path for path in users if path in self._leading)
        return self._above[name]

    def _users_of(self, path: str) -> list[str]:
        return [user for name in names_of(path) for user in self._users.get(name, ())]
