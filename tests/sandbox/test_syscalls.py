import platform

NEWER_THAN_THE_FILTER = {"map_shadow_stack": 453, "mseal": 462, "file_setattr": 469}


async def test_calls_that_are_newer_than_the_filter_are_not_there(own_rig):
    await own_rig.run(f"""
        for number in {list(NEWER_THAN_THE_FILTER.values())}:
            assert (libc.syscall(number, 0, 0, 0), ctypes.get_errno()) == (-1, errno.ENOSYS)
    """)


async def test_a_rule_is_not_escaped_by_the_high_half_of_an_argument(own_rig):
    numbers = {"x86_64": (62, 41), "aarch64": (129, 198)}[platform.machine()]
    await own_rig.run(f"""
        kill, make_socket = {numbers}
        high = lambda value: ctypes.c_ulong(1 << 32 | value)
        assert libc.syscall(kill, 0, high(signal.SIGCONT)) == -1
        assert libc.syscall(make_socket, high(socket.AF_INET), socket.SOCK_STREAM, 0) == -1
    """)


async def test_what_the_sandbox_was_made_with_is_closed_to_the_bot(rig):
    await rig.run("""
        assert libc.umount2(b"/bot", 2) == libc.mount(b"x", b"/tmp", b"tmpfs", 0, None) == -1
        assert libc.setns(os.open("/proc/self/ns/net", os.O_RDONLY), 0) == -1
        assert refused(os.chroot, "/tmp") and refused(socket.socket(socket.AF_UNIX).listen)
    """)
