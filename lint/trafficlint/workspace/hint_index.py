"""Which of a project's files may define which kind, judged by their bytes alone."""

from collections.abc import Callable, Iterable, Iterator, Mapping

from trafficlint.dialects import sniff
from trafficlint.dialects.dialect import Dialect
from trafficlint.workspace.reader import HEAD_BYTES, Peek, Reader, peek_at, small_file


class HintIndex:
    def __init__(
        self,
        reader: Reader,
        files: Callable[[], list[str]],
        named: Callable[[], set[str]],
        includes: Callable[[str], bool],
    ) -> None:
        self._reader = reader
        self._files = files
        self._named = named
        self._includes = includes
        self._peeked: dict[str, Peek | None] = {}
        # By kind, the project's files that may define it.
        self._holders: dict[str, list[str]] = {}
        # The text of each holder in which a name can be looked for without parsing.
        self._literal_texts: dict[str, bytes] = {}

    def take_over(self, other: "HintIndex") -> None:
        self._peeked, self._literal_texts = {**other._peeked}, {**other._literal_texts}
        self._holders = {kind: [*paths] for kind, paths in other._holders.items()}

    def take_file(self, path: str, other: "HintIndex") -> None:
        self._peeked[path] = other.peek_if_readable(path)

    @property
    def has_searched(self) -> bool:
        return bool(self._holders)

    def holders_of(self, kind: str) -> list[str]:
        if kind not in self._holders:
            self._holders[kind] = [*self.may_hold(self._files(), kind)]
        return self._holders[kind]

    def forget_holders(self) -> None:
        self._holders.clear()

    def forget(self, paths: Iterable[str]) -> None:
        """Take note that files have changed, appeared or gone."""
        changed = {*paths}
        for path in changed:
            self._peeked.pop(path, None)
        listed = [path for path in changed if self.has_searched and path in self._files()]
        for kind, holders in self._holders.items():
            holders[:] = sorted(({*holders} - changed).union(self.may_hold(listed, kind)))

    def learn(self, peeks: Mapping[str, Peek | None]) -> None:
        """Take note of what the files on disk were found to hold."""
        self._peeked.update((path, peeks[path]) for path in self._unseen_on_disk(peeks))

    def peek(self, path: str) -> Peek | None:
        """None if the file cannot define a resource. Raises OSError if it cannot be read."""
        if path not in self._peeked:
            is_read = path in self._named() or sniff.syntax_by_name(path)
            is_unread_form = not is_read and sniff.may_define(path)
            self._peeked[path] = None if is_unread_form else self._reader.peek(path)
        return self._peeked[path]

    def peek_if_readable(self, path: str) -> Peek | None:
        try:
            return self.peek(path)
        except OSError:
            return None

    def peek_at_small_files(self, files: list[str]) -> None:
        """As `peek` does, in a fraction of the time. A large project has thousands."""
        self._peeked.update(peek_at_each(self._unseen_on_disk(files)))

    def _unseen_on_disk(self, paths: Iterable[str]) -> list[str]:
        peeked, buffers = self._peeked, self._reader.buffers
        return [path for path in paths if path not in peeked and path not in buffers]

    def dialect_of(self, path: str) -> Dialect:
        peek = self.peek_if_readable(path)
        head = peek.text[:HEAD_BYTES] if peek else b""
        return sniff.dialect_of(path, sniff.syntax_of(path, head), head)

    def may_hold(self, paths: list[str], kind: str) -> Iterator[str]:
        config = self._reader.config
        forced = self._named() if config.options.kind == kind else ()
        for path in paths:
            if path not in self._peeked:
                self._peeked[path] = self.peek_if_readable(path)
            peek = self._peeked[path]
            if path in forced or (peek and kind in peek.kinds and self._includes(path)):
                self._literal_texts.pop(path, None)
                # --var builds names that the text does not spell out.
                is_literal = self.dialect_of(path).spells_out_names
                if peek and is_literal and not config.facts_for(path).variables:
                    self._literal_texts[path] = peek.text
                yield path

    def may_name(self, holder: str, name: bytes) -> bool:
        return name in self._literal_texts.get(holder, name)


def peek_at_each(paths: Iterable[str]) -> Iterator[tuple[str, Peek | None]]:
    """Those that need a closer look are left out."""
    for path in filter(sniff.syntax_by_name, paths):
        if (content := small_file(path)) is not None:
            yield path, peek_at(content)
