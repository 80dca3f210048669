"""Read a git revision with commands that change nothing, in the work tree or the index."""

import errno
import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache, cached_property, partial
from io import BytesIO

from trafficlint import limits
from trafficlint.limits import UsageError
from trafficlint.wording import quote, reason_of
from trafficlint.workspace.git import run_git
from trafficlint.workspace.reader import Version

_LINK, _SUBMODULE = "120000", "160000"
LACKING = "this clone lacks it"
# As many as Linux follows.
_MOST_LINKS = 40


def _git(root: str, *arguments: str, stdin: bytes = b"") -> bytes:
    try:
        done = run_git(root, *arguments, stdin=stdin)
    except OSError as error:
        raise UsageError(f"--base needs git: {reason_of(error)}") from None
    if done.returncode:
        said = os.fsdecode(done.stderr).strip().partition("\n")[0]
        raise UsageError(f"git says: {said}")
    return done.stdout


def _listing(root: str, *arguments: str) -> list[str]:
    return os.fsdecode(_git(root, *arguments)).split("\0")[:-1]


class Overlay(Mapping[str, bytes]):
    """Files as git holds them, to lay over the work tree. Each is fetched when it is first read.

    Reading one raises OSError, as the disk would, if it is `absent` or the clone lacks it.
    """

    def __init__(self, root: str, objects: dict[str, str], absent: Iterable[str] = ()) -> None:
        self.root = root
        self.absent = {*absent}
        # By path: git's name for its content, and once it is fetched, the content or None.
        self._objects = objects
        self._contents: dict[str, bytes | None] = {}

    def __iter__(self) -> Iterator[str]:
        return iter(self._objects)

    def __len__(self) -> int:
        return len(self._objects)

    def __contains__(self, path: object) -> bool:
        return path in self._objects or path in self.absent

    def __getitem__(self, path: str) -> bytes:
        if path in self.absent:
            raise FileNotFoundError(errno.ENOENT, "no such file")
        self.fetch([path])
        if (content := self._contents[path]) is None:
            raise OSError(errno.EIO, LACKING)
        return content

    def fetch(self, paths: Iterable[str]) -> None:
        """Many files cost little more than one, if they are asked for together."""
        wanted = [path for path in paths if path not in self._contents]
        if not wanted:
            return
        asked = "".join(f"{self._objects[path]}\n" for path in wanted).encode()
        try:
            output = BytesIO(_git(self.root, "cat-file", "--batch", stdin=asked))
        except UsageError:
            # In a partial clone, git stops at the first file that it may not download.
            if len(wanted) == 1:
                self._contents[wanted[0]] = None
            return
        for path in wanted:
            size = output.readline().split()[-1]
            # A line break follows each content.
            content = output.read(int(size) + 1)[:-1] if size.isdigit() else None
            self._contents[path] = content and content[: limits.PLAN_BYTES + 1]


class Revision(Version):
    """What a revision holds where the work tree differs, as the buffers of a Workspace.

    `files` are all of its paths. `sparse` holds the files that a sparse checkout leaves out of the
    work tree and that have changed since. Untracked files in `shared` belong to both sides.
    """

    def __init__(self, root: str, ref: str, shared: Sequence[str] = ()) -> None:
        self.root = root
        self._submodule = cache(partial(Revision, shared=shared))
        tree = self._tree(ref)
        changed = self._paths("diff-index", "--name-only", "--no-renames", "-z", tree)
        unwatched = self._unwatched()
        sparse = {path: unwatched[path] for path in changed & unwatched.keys()}
        self.sparse = Overlay(root, {p: sparse[p] for p in sparse if not os.path.lexists(p)})
        changed.update(filter(os.path.lexists, unwatched))

        self.files: set[str] = set()
        # Of each submodule that has changed.
        self._commits: dict[str, str] = {}
        objects, links = {}, {}
        for line in _listing(root, "ls-tree", "-rz", tree):
            entry, _, name = line.partition("\t")
            mode, _, object_name = entry.split()
            self.files.add(path := self._path(name))
            if mode == _LINK:
                links[path] = object_name
            elif path in changed and mode == _SUBMODULE:
                self._commits[path] = object_name
            elif path in changed:
                objects[path] = object_name
        self._links = Overlay(root, links)
        self._links.fetch(links)
        untracked = self._paths("ls-files", "-zo", "--exclude-standard") - {*shared}
        self.changed = Overlay(root, objects, absent=(changed | untracked) - self.files)

    def _tree(self, ref: str) -> str:
        try:
            name = _git(self.root, "rev-parse", "--verify", "--end-of-options", f"{ref}^{{tree}}")
        except UsageError as error:
            if "single revision" not in str(error):
                raise
            failure = f"git does not know the revision {quote(ref)}"
            raise UsageError(f"{failure}; a shallow clone has to fetch it") from None
        return name.decode().strip()

    def _path(self, name: str) -> str:
        return os.path.join(self.root, name.replace("/", os.sep))

    def _paths(self, *arguments: str) -> set[str]:
        return {*map(self._path, _listing(self.root, *arguments))}

    def _unwatched(self) -> dict[str, str]:
        """The files whose edits git does not look for, skip-worktree and assume-unchanged ones."""
        entries = (line.partition("\t") for line in _listing(self.root, "ls-files", "-zvs"))
        return {
            self._path(name): entry.split()[2]
            for entry, _, name in entries
            if entry[0] == "S" or entry[0].islower()
        }

    def _target(self, path: str) -> str:
        """Where a path led at the revision, through any links to files or folders."""
        for _ in range(_MOST_LINKS):
            link = path
            while link not in self.files and len(link) > len(self.root):
                link = os.path.dirname(link)
            if link not in self._links:
                break
            leads_to = os.path.join(os.path.dirname(link), os.fsdecode(self._links[link]))
            path = os.path.normpath(leads_to + path[len(link) :])
        return path

    def _holder(self, path: str) -> "Revision | Overlay":
        for folder, commit in self._commits.items():
            if path.startswith(os.path.join(folder, "")):
                return self._submodule(folder, commit)
        return self.changed

    def __contains__(self, path: object) -> bool:
        target = self._target(os.path.normpath(str(path)))
        if target in self._holder(target):
            return True
        # A link may lead somewhere else today.
        is_relinked = target != path and os.path.realpath(target) != os.path.realpath(str(path))
        return is_relinked and os.path.isfile(target)

    def __getitem__(self, path: str) -> bytes:
        target = self._target(os.path.normpath(path))
        if target in (holder := self._holder(target)):
            return holder[target]
        with open(target, "rb") as file:
            return file.read(limits.PLAN_BYTES + 1)

    @cached_property
    def _deleted(self) -> dict[str, set[str]]:
        """By folder, the names of the files and folders that the work tree no longer has."""
        names = defaultdict(set)
        for path in self:
            while not os.path.lexists(path):
                path, name = os.path.split(path)
                names[path].add(name)
        return names

    def names_in(self, folder: str) -> list[str]:
        folder = self._target(os.path.normpath(folder))
        if isinstance(holder := self._holder(os.path.join(folder, "")), Revision):
            return holder.names_in(folder)
        deleted = self._deleted.get(folder, set())
        today = os.listdir(folder) if os.path.isdir(folder) or not deleted else []
        return [*deleted, *(n for n in today if os.path.join(folder, n) not in holder.absent)]

    def __iter__(self) -> Iterator[str]:
        return iter([*self.changed, *self._links])

    def __len__(self) -> int:
        return len(self.changed) + len(self._links)
