"""For tests of what the trained models read, which no weights get right in every wording."""

import re
from uuid import uuid4


def holds_for_most(check, cases, floor):
    """Call `check` with each case, and fail if its assertions hold for less than a share of them.

    The misses are printed, so `pytest -rP` lists what to add training data for.
    """
    misses = []
    for case in cases:
        try:
            check(*case) if isinstance(case, tuple) else check(case)
        except AssertionError as miss:
            misses.append(f"misread: {case!r}: {str(miss).splitlines()[0]}")
    right = len(cases) - len(misses)
    print(*misses, f"{right} of {len(cases)} are right", sep="\n")
    assert right >= floor * len(cases), f"only {right} of {len(cases)} are read rightly"


def newcomer(brain):
    """A user of the same store, of whom nothing is known."""
    return brain.scoped(user_id=uuid4().hex)


def having(texts, *patterns):
    """The texts that match every one of the patterns, in any letter case."""
    return [text for text in texts if all(re.search(each, text, re.I) for each in patterns)]
