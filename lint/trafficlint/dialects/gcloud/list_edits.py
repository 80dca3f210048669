"""Commands that read a resource, change one of its lists, and write it back."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from trafficlint.dialects.gcloud import compute_flags as tables
from trafficlint.dialects.gcloud import flags
from trafficlint.dialects.gcloud.command_line import REFUSES, CommandLine, Option
from trafficlint.dialects.gcloud.compute_refusals import check_backend
from trafficlint.dialects.gcloud.flags import put
from trafficlint.dialects.gcloud.steps import ADDED_ELSEWHERE, Edited, ListEdit
from trafficlint.dialects.gcloud.values import text_of
from trafficlint.finding import Finding, found
from trafficlint.model.reference import reference_in
from trafficlint.rule_ids import RuleId
from trafficlint.source import Span
from trafficlint.tree import Node, Text, Unknown, digest
from trafficlint.wording import quote, series

_ROUTES = ("hostRules", "pathMatchers")
_DELETE_ORPHAN = "--delete-orphaned-path-matcher"


class _Search(NamedTuple):
    """`at` is None if no item fits, which is certain only if none of them is unknown."""

    at: int | None
    is_certain: bool


_NOT_THERE, _MAY_BE_THERE = _Search(None, True), _Search(None, False)


def _search(items: Sequence[Node], key: str, wanted: Text | None) -> _Search:
    """For the first item whose field `key` is the wanted text, or lists it."""
    is_certain = isinstance(wanted, str)
    for index, item in enumerate(items):
        names = item[key].items if item[key].is_list else [item[key]]
        for name in names:
            if name and name.partial_text == wanted:
                return _Search(index, True)
            is_certain &= name.is_other_than(str(wanted))
    return _Search(None, is_certain)


def _holding(node: Node, **lists: Sequence[Node]) -> Node:
    fields = {**node.entries}
    for key, items in lists.items():
        if items:
            fields[key] = (node[key] if node[key].is_list else items[0]).holding([*items])
        else:
            fields.pop(key, None)
    return node.holding(fields)


def _refusal(node: Node, at: Span, message: str, help: str) -> Edited:
    return Edited(node, found(at, message, label=REFUSES, help=help, rule=RuleId.REFUSED_EDIT))


def _not_followed(line: CommandLine, verb: str, fields: Sequence[str], node: Node) -> Edited:
    origin = digest(line.digest(), [node[field].plain() for field in fields])
    cause = Unknown.named(f"an edit by {verb} that is not followed", optional=True, origin=origin)
    return Edited(node.holding(node.entries | {field: line.block(cause) for field in fields}))


def _other_hosts(line: CommandLine, option: Option, rule: Node, fate: str) -> list[Finding]:
    named = line.partial_text(option.name)
    others = [
        quote(host.value) for host in rule["hosts"].items if host and host.partial_text != named
    ]
    if not others:
        return []
    message = f"this also {fate} {series(others)}"
    label = "gcloud acts on the whole host rule"
    help = "give each host a rule of its own"
    related = [(rule["hosts"], "the rule")]
    rule_id = RuleId.SHARED_HOST_RULE
    return [found(option.key, message, label=label, help=help, related=related, rule=rule_id)]


def read_map_edit(line: CommandLine, verb: str, root: Node) -> ListEdit:
    """Put what the command adds in `root`, and give the edit."""
    line.mark_read("--host", "--existing-host", "--path-matcher-name", _DELETE_ORPHAN)
    if verb.startswith("add-") and "--existing-host" not in line:
        host_rule = line.block({})
        flags.read_flags(line, tables.HOST_RULE, host_rule)
        if host_rule["hosts"].absent:
            put(host_rule, "hosts", line.block([line.block("*")]))
        put(root, "hostRules", line.block([host_rule]))
    if verb == "add-path-matcher":
        matcher = line.block({})
        flags.read_flags(line, tables.PATH_MATCHER, matcher)
        options = filter(None, map(line.get, tables.PATH_RULES))
        if rules := [rule for option in options for rule in _path_rules(line, option)]:
            put(matcher, "pathRules", line.block(rules))
        put(root, "pathMatchers", line.block([matcher]))
    if line.is_open or line.is_refused:
        return partial(_not_followed, line, verb, _ROUTES)
    if verb == "remove-path-matcher":
        return partial(_remove_matcher, line)
    if option := line.get("--host", "--existing-host"):
        return partial(_take_host, line, verb, option, root)
    return partial(_add_routes, root)


def _path_rules(line: CommandLine, option: Option) -> Iterator[Node]:
    entries = flags.pairs(line, option, option.value, "=") if option.value else None
    line.mark_read(option.name)
    if entries is None:
        yield line.block(line.unknown(option, optional=True), option)
        return
    # As in any dictionary flag, the last value of a key wins.
    last = {text_of(entry[0]): entry for entry in entries}
    for path, target in entries:
        node = line.node(path)
        if last[text_of(path)][0] is path:
            service = tables.PATH_RULES[option.name](line, option, target)
            yield node.holding({"paths": node.holding([node]), "service": service})
        elif text_of(last[text_of(path)][1]) != text_of(target):
            message = f"a later item for {quote(text_of(path))} replaces this one"
            line.ignore(node.span, message, "keep one of them")


def _add_routes(added: Node, node: Node) -> Edited:
    lists = {key: [*node[key].items, *added[key].items] for key in _ROUTES if added[key]}
    rule, edited = added["hostRules"].items[0], _holding(node, **lists)
    matcher = _search(edited["pathMatchers"].items, "name", rule["pathMatcher"].partial_text or "")
    earlier = node["hostRules"].items
    hosts = (host.partial_text for host in rule["hosts"].items if host.partial_text)
    is_repeated = any(_search(earlier, "hosts", host).at is not None for host in hosts)
    return Edited(edited, is_invalid=matcher == _NOT_THERE, is_repeated=is_repeated)


def _take_host(line: CommandLine, verb: str, option: Option, added: Node, node: Node) -> Edited:
    """Remove a host's rule, or point it at the matcher that is added."""
    host, rules = line.partial_text(option.name), [*node["hostRules"].items]
    index, is_certain = _search(rules, "hosts", host)
    if index is None and is_certain:
        help = "name a host that an earlier command gives this map"
        return _refusal(node, option.key, f"no host rule has {quote(host)}", help)
    if index is None or (old := rules[index]["pathMatcher"].partial_text) is None:
        return _not_followed(line, verb, _ROUTES, node)
    rule, matchers = rules.pop(index), node["pathMatchers"].items
    sharer = _search(rules, "pathMatcher", old)
    if sharer == _MAY_BE_THERE and _DELETE_ORPHAN in line:
        return _not_followed(line, verb, _ROUTES, node)
    if sharer == _NOT_THERE:
        if _DELETE_ORPHAN not in line:
            message = f"this leaves the path matcher {quote(old)} with no host"
            return _refusal(node, option.key, message, f"add `{_DELETE_ORPHAN}`")
        matchers = [each for each in matchers if each["name"].partial_text != old]
    if not added["pathMatchers"]:
        notes = _other_hosts(line, option, rule, "removes")
        return Edited(_holding(node, hostRules=rules, pathMatchers=matchers), notes=notes)
    (new,) = added["pathMatchers"].items
    if sharer.at is not None and sharer.at < index:
        # gcloud stops at the earlier rule, before it comes to this one.
        message = f"gcloud leaves {quote(host)} on the path matcher {quote(old)}"
        label = "it does so when an earlier host rule shares that matcher"
        help = "remove the host's rule first, and give `--new-hosts`"
        notes = [found(option.key, message, label=label, help=help, rule=RuleId.IGNORED_FLAG)]
        return Edited(node, notes=notes)
    notes = _other_hosts(line, option, rule, "moves")
    rules.insert(index, rule.holding({**rule.fields, "pathMatcher": new["name"]}))
    return Edited(_holding(node, hostRules=rules, pathMatchers=[*matchers, new]), notes=notes)


def _remove_matcher(line: CommandLine, node: Node) -> Edited:
    name, matchers = line.partial_text("--path-matcher-name"), node["pathMatchers"].items
    matcher = _search(matchers, "name", name)
    if matcher == _NOT_THERE:
        help = "name one that an earlier command gives this map"
        return _refusal(node, line.at, f"the map has no path matcher {quote(name)}", help)
    rules = [rule for rule in node["hostRules"].items if rule["pathMatcher"].partial_text != name]
    if matcher.at is None or not all(rules):
        return _not_followed(line, "remove-path-matcher", _ROUTES, node)
    matchers = [each for each in matchers if each["name"].partial_text != name]
    return Edited(_holding(node, hostRules=rules, pathMatchers=matchers))


def read_backend_edit(line: CommandLine, verb: str, root: Node) -> ListEdit:
    """Put the backend that the command names in `root`, and give the edit."""
    backend = line.block({})
    mask = flags.read_flags(line, tables.BACKEND, backend)
    if not line.findings:
        check_backend(line, backend["balancingMode"].text, is_new=verb == "add-backend")
    flags.leave_unread_open(line, backend)
    if verb == "add-backend":
        put(root, "backends", line.block([backend]))
        return partial(_add_backend, backend)
    if line.is_open or line.is_refused or not backend["group"]:
        return partial(_not_followed, line, verb, ["backends"])
    if verb == "update-backend":
        put(root, "backends", line.block([backend]))
    return partial(_change_backend, line, verb, backend, [key for (key,) in mask])


def _add_backend(backend: Node, node: Node) -> Edited:
    earlier = [item for item in node["backends"].items if item.value != ADDED_ELSEWHERE]
    group = backend["group"]
    # Without its zone or region, a name may be that of another group.
    is_placed = reference_in(group).scope is not None
    if is_placed and _search(earlier, "group", group.partial_text).at is not None:
        message = f"{quote(reference_in(group).name)} is a backend already"
        return _refusal(node, group.span, message, "use `update-backend` to change it")
    return Edited(_holding(node, backends=[*earlier, backend]))


def _find_backend(backends: Sequence[Node], group: Node) -> _Search:
    exact = _search(backends, "group", group.partial_text)
    wanted = reference_in(group)
    references = [reference_in(each["group"]) for each in backends]
    fitting = [index for index, each in enumerate(references) if wanted.agrees_with(each)]
    if exact.at is not None or len(fitting) == 1:
        return _Search(fitting[0] if exact.at is None else exact.at, True)
    are_known = all(isinstance(each.name, str) for each in (wanted, *references))
    return _Search(None, are_known and not fitting)


def _change_backend(
    line: CommandLine, verb: str, patch: Node, keys: Sequence[str], node: Node
) -> Edited:
    backends = [*node["backends"].items]
    index, is_certain = _find_backend(backends, patch["group"])
    if index is None and is_certain:
        group = reference_in(patch["group"])
        place = f" in {group.location}" if group.location else ""
        message = f"the service has no backend {quote(group.name)}{place}"
        help = "name a group that an earlier command adds, with its zone or region"
        return _refusal(node, patch["group"].span, message, help)
    if index is None:
        return _not_followed(line, verb, ["backends"], node)
    old = backends.pop(index)
    if verb == "remove-backend":
        return Edited(_holding(node, backends=backends or [line.block(ADDED_ELSEWHERE)]))
    if patch["balancingMode"].absent and (refusal := _in_mode(line, old["balancingMode"].text)):
        return Edited(node, refusal)
    cleared = {*keys, *_cleared_limits(line, patch["balancingMode"].text)}
    kept = {key: field for key, field in old.entries.items() if key not in cleared}
    backends.insert(index, old.holding(kept | patch.entries | {"group": old["group"]}))
    return Edited(_holding(node, backends=backends))


def _in_mode(line: CommandLine, mode: str | None) -> Finding | None:
    """What gcloud refuses of the flags, given the mode that the backend has."""
    reported = len(line.findings)
    check_backend(line, mode, is_new=False)
    return line.findings.pop() if len(line.findings) > reported else None


def _cleared_limits(line: CommandLine, mode: str | None) -> Iterator[str]:
    """A new limit replaces the old one, and a new mode drops those of other modes."""
    has_limit = any(line.get(*names) for names in tables.LIMITS.values())
    for other, names in tables.LIMITS.items():
        if has_limit or (mode in tables.LIMITS and mode != other):
            yield from (tables.BACKEND[name].path for name in names)
    if mode in ("RATE", "CONNECTION"):
        yield "maxUtilization"
