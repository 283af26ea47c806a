"""Fields and framings built from the formats' rules, with nothing of the extension's."""

import datetime
import struct


def packed(number, length, sign=None):
    sign = sign or ("D" if number < 0 else "C")
    return bytes.fromhex(f"{abs(number):0{2 * length - 1}d}{sign}")


def zoned(number, length, sign=None):
    digits = f"{abs(number):0{length}d}"
    sign = sign or ("D" if number < 0 else "F")
    return digits[:-1].encode("cp037") + bytes.fromhex(sign + digits[-1])


def binary(number, length):
    return number.to_bytes(length, "big", signed=True)


def osb_date(day, length=4):
    return binary((day - datetime.date(1980, 1, 1)).days, length)


def text(string, length, padding=b"\x40", codec="cp037"):
    return string.encode(codec).ljust(length, padding)


def descriptor(length, little=False, includes_self=True, segment=0):
    length += 4 * includes_self
    return struct.pack("<HH", 0, length) if little else struct.pack(">HBB", length, segment, 0)


def segments(record, longest, **style):
    """A record as pieces after RDWs: one, or if it is longer than that, a spanned series."""
    pieces = [record[i:i + longest] for i in range(0, len(record), longest)] or [b""]
    codes = [0] if len(pieces) == 1 else [1, *[3] * (len(pieces) - 2), 2]
    return [descriptor(len(piece), segment=code, **style) + piece
            for piece, code in zip(pieces, codes)]


def blocks(pieces, longest, **style):
    filled = [b""]
    for piece in pieces:
        if len(filled[-1]) + len(piece) > longest:
            filled.append(b"")
        filled[-1] += piece
    return b"".join(descriptor(len(block), **style) + block for block in filled if block)
