"""A second process lists a large repository while named files are read, then searches half of it.

What it fails to answer is done here as usual.
"""

from collections.abc import Iterator

from trafficlint.forking import forked
from trafficlint.workspace.hint_index import HintIndex, peek_at_each
from trafficlint.workspace.listing import list_files
from trafficlint.workspace.reader import Peek


class SearchAhead:
    def __init__(self, root: str) -> None:
        self._root = root
        self._files: list[str] = []
        self._answers = forked(self._work)

    def _work(self) -> Iterator[object]:
        files = list_files(self._root)
        yield files
        yield {path: peek and tuple(peek) for path, peek in peek_at_each(files[1::2])}

    def files(self) -> list[str]:
        """Waits for the listing."""
        if not self._files:
            self._files = next(self._answers, []) or list_files(self._root)
        return self._files

    def finish(self, hints: HintIndex) -> None:
        """Search the other half, and take the answer."""
        hints.peek_at_small_files(self.files()[::2])
        for peeks in self._answers:
            hints.learn({path: peek and Peek(*peek) for path, peek in peeks.items()})
