"""NumPy's .npy format."""

from ndium._files.mapping import open_memmap

__all__ = ["open_memmap"]
