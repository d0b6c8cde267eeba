"""How Winnowed's own clients reach the operations that are not public."""

from winnowed.api.handle import Handle
from winnowed.api.methods import AllMethods


def internal(brain: Handle) -> AllMethods:
    """The same scope on the same backend, with every operation."""
    return AllMethods.on(brain.backend, brain.scope)
