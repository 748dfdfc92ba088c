"""What kind of program a file is, by its first bytes. A zip often loses the executable bit."""

import re
from typing import Literal, NamedTuple

HEAD_BYTES = 4096

_PROCESSORS = {
    (3, 32): "i686",
    (21, 64): "ppc64le",
    (22, 64): "s390x",
    (40, 32): "armv7l",
    (62, 64): "x86_64",
    (183, 64): "aarch64",
    (243, 64): "riscv64",
    (258, 64): "loongarch64",
}
"""By ELF's number and word size, as Linux's `uname -m` names them."""
_LINUX_ABIS = (0, 3)
_RUNNABLE_TYPES = (2, 3)
_MACH_O = tuple(map(bytes.fromhex, ("cffaedfe", "cefaedfe", "feedfacf", "feedface", "cafebabe")))
_NO_PROGRAM = re.compile(r".*\.(so(\.\d+)*|dll|pyd|dylib|class)", re.IGNORECASE)


class Program(NamedTuple):
    system: str
    processor: str = ""
    """Empty for a script, and for a program of another system."""


SCRIPT = Program("Linux")


def program_in(path: str, head: bytes) -> Program | None:
    """None for a library, and for anything else that cannot be started."""
    if _NO_PROGRAM.fullmatch(path):
        return None
    if head.startswith(b"\x7fELF") and len(head) >= 20:
        return _elf(head)
    if head.startswith(b"MZ") and head.startswith(b"PE\0\0", int.from_bytes(head[60:64], "little")):
        return Program("Windows")
    if head.startswith(_MACH_O):
        return Program("macOS")
    return SCRIPT if head.startswith(b"#!") else None


def _elf(head: bytes) -> Program | None:
    order: Literal["big", "little"] = "big" if head[5] == 2 else "little"
    if int.from_bytes(head[16:18], order) not in _RUNNABLE_TYPES:
        return None
    if head[7] not in _LINUX_ABIS:
        return Program("another kind of Unix")
    machine, bits = int.from_bytes(head[18:20], order), 32 * head[4]
    return Program("Linux", _PROCESSORS.get((machine, bits), f"ELF machine {machine}"))
