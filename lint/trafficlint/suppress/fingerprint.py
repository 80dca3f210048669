"""Know a finding again after its line has moved, or its message has been reworded.

Baselines store the result, so any change here needs a new version of their format.
"""

import re

from trafficlint.finding import Finding
from trafficlint.secrecy import HIDDEN, masked_span
from trafficlint.source import Span

# Reads backwards from a value to its key or flag.
_KEY_BEFORE = re.compile(r"""[\s"']*[:=][ \t"']*([\w-]+)|[\s"']+([\w-]+--)""")
_REACH = 200


def stable_hash(*parts: object) -> str:
    # It loads OpenSSL, which a run with no findings is spared.
    from hashlib import sha256

    return sha256("\0".join(map(str, parts)).encode(errors="replace")).hexdigest()[:32]


def fingerprint(finding: Finding, *, with_secrets: bool = False) -> str:
    """Of the rule, the resource, and the marked text with its key. Not of the file's name.

    A hash of a short secret gives it away. Only baselines of the first release have them in it.
    """
    source, start, end = finding.span
    line = source.line_span(finding.span.line)
    before = source.text[max(line.start, start - _REACH) : start]
    is_flag = source.text.startswith("--", start)
    key = None if is_flag else _KEY_BEFORE.match(before[::-1])
    span = Span(source, start, start if source.private else min(end, line.end, start + _REACH))
    marked = span.text if with_secrets or source.private else masked_span(span, HIDDEN)
    bare = re.sub(r"""\s+#.*|[\s"']""", "", marked)
    return stable_hash(finding.rule, finding.resource, key[1] or key[2] if key else "", bare)
