"""How much input is read, and the two ways of declining. docs/inputs.md lists the limits."""

MIB = 1024 * 1024

SOURCE_BYTES = 16 * MIB
PLAN_BYTES = 128 * MIB
NESTING_DEPTH = 100
VALUES_PER_FILE = 600_000
ALIASED_VALUES = 200_000
PLACEHOLDERS = 60_000
PLACEHOLDER_USES = 200_000
SCRIPT_BYTES = 1 * MIB
SCRIPT_TOKENS = 100_000
SCRIPT_PARSES = 20
SCRIPT_PARSED_BYTES = 4 * MIB
SCRIPT_DEPTH = 40
SCRIPT_STEPS = 300_000
SCRIPT_ALTERNATIVES = 16
SCRIPT_FILES = 500
SCRIPT_CALL_DEPTH = 10
TERRAFORM_BYTES = 2 * MIB
TERRAFORM_TOKENS = 300_000
TERRAFORM_INSTANCES = 5_000
TERRAFORM_MODULE_DEPTH = 20
TERRAFORM_ENVIRONMENTS = 200
TERRAFORM_STEPS = 500_000
TERRAFORM_DATA_FILES = 1_000
TERRAFORM_LISTED_FILES = 20_000

# Past these, a question about sets of requests is undecided.
REGEX_STATES = 4_000
ANALYSIS_STEPS = 100_000
ANALYSIS_STEPS_PER_ITEM = 100


class LimitError(Exception):
    """One file is past a stated limit. It becomes a finding; other files are still checked."""


def keep_within(most: int, amount: int, what: str, unit: str) -> None:
    """`what` starts the refusal, as in "it includes more than"."""
    if amount > most:
        raise LimitError(f"{what} the limit of {most:,} {unit}")


class Budget:
    """The steps that reading something may take. `what` is the subject and verb of the refusal."""

    def __init__(self, most: int, what: str) -> None:
        self._left = most
        self._refusal = f"{what} more than the limit of {most:,} steps"

    def spend(self, steps: int) -> None:
        self._left -= steps
        if self._left < 0:
            raise LimitError(self._refusal)


class UsageError(Exception):
    """The command cannot run as asked. The message is for the user, and the exit code is 2."""
