"""The parts of `numpy.lib` that programs import."""

from ndium.lib import array_utils, format, npyio, scimath, stride_tricks

__all__ = ["array_utils", "format", "npyio", "scimath", "stride_tricks"]
