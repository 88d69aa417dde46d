"""The checksum that follows a results file, as docs/results.md describes it."""

import os
import zlib
from typing import BinaryIO

_START = b"gpugap crc32 "
_SEAL_BYTES = 22


def is_sealed(image: bytes) -> bool:
    """Whether it ends in the seal of all before that."""
    return image.endswith(_seal(zlib.crc32(image[:-_SEAL_BYTES])))


def _seal(checksum: int) -> bytes:
    return b"%s%08x\n" % (_START, checksum)


def check_seal(file: BinaryIO) -> None:
    """Raises ValueError if the file has a seal that does not fit it."""
    size = file.seek(0, os.SEEK_END)
    file.seek(0)
    superblock = file.read(48)
    declared = int.from_bytes(superblock[40:], "little")
    has_room = superblock[8:9] == b"\0" and 0 < size - declared <= _SEAL_BYTES
    left = file.seek(max(size - _SEAL_BYTES, 0))
    tail = file.read()
    if not has_room and not tail.startswith(_START):
        return
    file.seek(0)
    checksum = 0
    while piece := file.read(min(left, 1 << 20)):
        checksum = zlib.crc32(piece, checksum)
        left -= len(piece)
    if tail != _seal(checksum):
        raise ValueError("its checksum does not match")
