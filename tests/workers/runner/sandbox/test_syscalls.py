import ctypes

import pytest

from tests.needs import lacking
from workers.runner.sandbox.syscalls import _AUDIT_ARCHES, _RULES, PROCESSORS


@pytest.mark.parametrize("processor", PROCESSORS)
def test_each_call_has_the_number_that_libseccomp_gives_it(processor):
    try:
        library = ctypes.CDLL("libseccomp.so.2")
    except OSError:
        lacking("needs libseccomp")
    column = PROCESSORS.index(processor)
    library.seccomp_arch_resolve_name.restype = ctypes.c_uint32
    arch = library.seccomp_arch_resolve_name(processor.encode())
    assert _AUDIT_ARCHES[column] == arch
    for rule in _RULES:
        number = library.seccomp_syscall_resolve_name_arch(
            ctypes.c_uint32(arch), rule.name.encode()
        )
        assert rule.numbers[column] == (number if number >= 0 else None), rule.name
