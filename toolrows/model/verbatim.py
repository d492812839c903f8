"""Every text field of the model is masked, unless its type has this mark."""

from typing import Annotated

VERBATIM = "verbatim"

Key = Annotated[str, VERBATIM]  # a name that other records refer to, so it must stay as it is
