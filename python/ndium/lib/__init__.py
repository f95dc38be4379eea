"""The parts of `numpy.lib` that programs import."""

from ndium.lib import format, npyio, stride_tricks

__all__ = ["format", "npyio", "stride_tricks"]
