"""Files that are put together byte by byte, so that they can be odd or damaged."""

import io
import json
import struct
import zipfile

import ndium as xp
import numpy as np
from support import DEVICE

MARKET = "%%MatrixMarket matrix coordinate real general\n3 3 2\n1 1 1.5\n2 2 4\n"


def load(path, **options):
    return xp.load(path, device=DEVICE, **options)


def npy(values, version=None):
    np.lib.format.write_array(buffer := io.BytesIO(), values, version)
    return buffer.getvalue()


def tensors(header, data=b"", padding=0):
    text = (header if isinstance(header, str) else json.dumps(header)).encode()
    text += b" " * (-len(text) % 8 + padding)
    return struct.pack("<Q", len(text)) + text + data


def record(name, values, mode="MIXED_DATA_TYPES", count=None):
    def word(text):
        return struct.pack(">H", len(text)) + text.encode()

    count = struct.pack(">q" if "_" in mode else ">i", values.size if count is None else count)
    return word(mode) + count + word(name) + values.astype(values.dtype.newbyteorder(">")).tobytes()


def nd4j(shape, strides, values, name="FLOAT", flags=0, mode="MIXED_DATA_TYPES", count=None):
    numbers = np.array([len(shape), *shape, *strides, flags, 1, 99], "i8" if "_" in mode else "i4")
    return record("LONG" if "_" in mode else "INT", numbers, mode) + record(name, values, mode, count)


def zipped(members, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def entry(shape, start, end, dtype="U8"):
    return json.dumps({"dtype": dtype, "shape": shape, "data_offsets": [start, end]})
