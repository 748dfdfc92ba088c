"""Bots' files, and zips as many tools make them."""

import io
import stat
import struct
import warnings
import zipfile

BOT = b"""\
from arena.sdk import Bot

class Cautious(Bot):
    def move(self, view):
        return view.legal[0]
"""
WINDOWS = b"MZ".ljust(60, b"\0") + struct.pack("<L", 128) + bytes(64) + b"PE\0\0" + bytes(100)
MACOS = bytes.fromhex("cffaedfe0c000001") + bytes(100)


def elf(machine=62, *, bits=64, abi=0, kind=3):
    start = b"\x7fELF" + bytes([bits // 32, 1, 1, abi]) + bytes(8)
    return start + struct.pack("<HH", kind, machine) + bytes(100)


def folder(root, files):
    root.mkdir(parents=True, exist_ok=True)
    for name, data in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(data)
    return root


def special(name, kind=stat.S_IFLNK):
    info = zipfile.ZipInfo(name)
    info.external_attr = (kind | 0o777) << 16
    return info


class RawName(zipfile.ZipInfo):
    """A name that is written as these bytes, and not marked as UTF-8."""

    def __init__(self, raw, extra=b""):
        super().__init__("raw")
        self.raw, self.extra = raw, extra

    def _encodeFilenameFlags(self):
        return self.raw, self.flag_bits


def zipped(files, method=zipfile.ZIP_DEFLATED, **lies):
    """`lies` are set on the last file, in the zip's directory alone."""
    data = io.BytesIO()
    with warnings.catch_warnings(action="ignore"), zipfile.ZipFile(data, "w", method) as archive:
        for name, content in files.items() if isinstance(files, dict) else files:
            archive.writestr(name, content)
        for field, value in lies.items():
            setattr(archive.filelist[-1], field, value)
    return data.getvalue()
