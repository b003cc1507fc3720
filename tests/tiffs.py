"""A TIFF writer from the specification alone, so that libtiff is not tested against itself."""

import struct
import zlib

import numpy as np

SUBFILE_TYPE, PHOTOMETRIC, ORIENTATION, EXTRA_SAMPLES, GDAL_NO_DATA = 254, 262, 274, 338, 42113
DESCRIPTION, COLOUR_MAP, GDAL_METADATA = 270, 320, 42112
SHORT_TAGS = {258, 259, PHOTOMETRIC, ORIENTATION, 277, 284, COLOUR_MAP, EXTRA_SAMPLES, 339}


def pack_rows(levels, bits, order):
    if bits == 8 * levels.itemsize:
        return levels.astype(levels.dtype.newbyteorder(order)).tobytes()
    digits = levels.reshape(len(levels), -1, 1) >> np.arange(bits - 1, -1, -1) & 1
    return np.packbits(digits.reshape(len(levels), -1).astype("u1"), axis=1).tobytes()


def cut(levels, tile, by_band):
    """Strips of 5 rows, or square tiles padded with zeros."""
    height, width, bands = levels.shape
    if tile:
        levels = np.pad(levels, [(0, -height % tile), (0, -width % tile), (0, 0)])
    down, across = (tile, tile) if tile else (5, width)
    planes = np.split(levels, bands, axis=2) if by_band else [levels]
    return [
        plane[top:top + down, left:left + across]
        for plane in planes for top in range(0, height, down) for left in range(0, width, across)
    ]


def write(path, *pages, order="<", big=False, tile=0, by_band=False, deflate=False, bits=0, tags=()):
    """Each page is height x width x bands. `tags` has a dictionary for each of the first pages."""
    word = "Q" if big else "I"
    file = bytearray(b"II" if order == "<" else b"MM")
    file += struct.pack(order + "HHH", 43, 8, 0) if big else struct.pack(order + "H", 42)
    link, word_bytes = len(file), struct.calcsize(order + word)
    file += bytes(word_bytes)

    def append(data):
        file.extend(bytes(len(file) % 2) + data)
        return len(file) - len(data)

    def entry(tag, values):
        if isinstance(values, bytes):
            kind, data = 2, values
        else:
            kind, letter = (3, "H") if tag in SHORT_TAGS else (4, "I")
            data = struct.pack(order + letter * len(values), *values)
        if len(data) > word_bytes:
            data = struct.pack(order + word, append(data))
        return struct.pack(order + "HH" + word, tag, kind, len(values)) + data.ljust(word_bytes, b"\0")

    for number, levels in enumerate(pages):
        height, width, bands = levels.shape
        depth = bits or 8 * levels.itemsize
        chunks = [pack_rows(chunk, depth, order) for chunk in cut(levels, tile, by_band)]
        chunks = [zlib.compress(chunk) if deflate else chunk for chunk in chunks]
        places, sizes = [append(chunk) for chunk in chunks], [len(chunk) for chunk in chunks]
        in_tiles = {322: [tile], 323: [tile], 324: places, 325: sizes}
        in_strips = {273: places, 278: [5], 279: sizes}
        fields = {
            256: [width], 257: [height], 258: [depth] * bands, 259: [8 if deflate else 1], PHOTOMETRIC: [1],
            277: [bands], 284: [1 + by_band], 339: [1 + "uif".index(levels.dtype.kind)] * bands,
            **(in_tiles if tile else in_strips),
            **(tags[number] if number < len(tags) else {}),
        }
        entries = [entry(tag, fields[tag]) for tag in sorted(fields)]
        count = struct.pack(order + ("Q" if big else "H"), len(entries))
        struct.pack_into(order + word, file, link, append(count + b"".join(entries) + bytes(word_bytes)))
        link = len(file) - word_bytes
    path.write_bytes(file)
    return path
