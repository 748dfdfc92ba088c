async def test_the_time_of_a_child_is_counted_even_if_its_parent_disowns_it(own_rig):
    sandbox = await own_rig.ready("""
        signal.signal(signal.SIGCHLD, signal.SIG_IGN)
        if not os.fork():
            while time.process_time() < 0.3:
                pass
            os._exit(0)
        refused(os.wait)
        print("ready")
        time.sleep(60)
    """)
    usage = sandbox.usage()
    assert usage.ran - sum(thread.ran for thread in usage.threads.values()) > 0.2


async def test_a_bot_cannot_lengthen_its_waits_by_lowering_its_priority(own_rig):
    await own_rig.run("""
        before = os.nice(0), os.sched_getscheduler(0)
        os.nice(19)
        os.sched_setscheduler(0, os.SCHED_IDLE, os.sched_param(0))
        assert (os.nice(0), os.sched_getscheduler(0)) == before
    """)
