"""trafficlint convert"""

from functools import partial
from typing import Literal

from trafficlint.cli.command import Words, option
from trafficlint.cli.options import PATHS, SharedOptions
from trafficlint.cli.streams import emit, remark
from trafficlint.limits import UsageError

_remark = partial(remark, most=20, bullet="- ")


def command(
    options: SharedOptions,
    paths: Words = PATHS,
    to: Literal["terraform", "gcloud", "json"] | None = option("The format to write."),
    queue: Words = option("Convert only this queue. Repeatable.", metavar="NAME"),
) -> int:
    """Rewrite queues as Terraform, a gcloud script or JSON, with the same behaviour."""
    from trafficlint.engine.convert.convert import RefusalError, convert
    from trafficlint.engine.inputs import open_inputs

    if to is None:
        raise UsageError("convert needs --to terraform, gcloud or json")
    inputs = open_inputs(paths, options)
    try:
        lines, losses = convert(inputs, to, queue or [])
    except RefusalError as refusal:
        _remark("trafficlint: nothing was converted:", refusal.args)
        return 2
    emit(lines)
    _remark("Not kept:", losses)
    _remark("Not read, so any queue there is missing:", [flaw.text for flaw in inputs.flaws])
    return 0
