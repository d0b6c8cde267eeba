"""The arguments of operations that list records page by page."""

from typing import Annotated

from pydantic import Field

PageSize = Annotated[int, Field(ge=1, le=10_000)]
Position = Annotated[int, Field(ge=0, lt=2**30)]
Count = Annotated[int, Field(ge=0, lt=2**31)]
