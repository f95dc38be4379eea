"""NumPy's name for what `load` gives for a .npz file."""

from ndium._files import Archive as NpzFile

__all__ = ["NpzFile"]
