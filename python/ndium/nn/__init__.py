"""The forward pass of neural networks."""

import typing as _typing

from ndium.nn._activations import *
from ndium.nn._dropout import *
from ndium.nn._normalisation import *
from ndium.nn._windows import *

if not _typing.TYPE_CHECKING:
    __all__ = sorted(name for name in dir() if not name.startswith("_"))
