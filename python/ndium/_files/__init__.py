"""Loading and saving files."""

from ndium._core import Array
from ndium._files.filling import genfromtxt
from ndium._files.formats import Archive, load, save, savez, savez_compressed
from ndium._files.mapping import flush, memmap
from ndium._files.raw import fromfile, fromstring, tofile
from ndium._files.tables import loadtxt
from ndium._files.writing import savetxt

__all__ = [
    "Archive",
    "fromfile",
    "fromstring",
    "genfromtxt",
    "load",
    "loadtxt",
    "memmap",
    "save",
    "savetxt",
    "savez",
    "savez_compressed",
]

for _name, _value in (("tofile", tofile), ("flush", property(flush))):
    setattr(Array, _name, _value)
