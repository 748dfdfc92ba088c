"""Running a stranger's program under bubblewrap. It knows nothing of matches or the store.

`Runtime` is what a sandbox holds, and `SandboxLimits` what it may use. A `Slot` starts each
`Sandbox` on its core, by a `ForkServer`. `prepare_upload` makes an upload ready to run, and `probe`
says whether this machine can have sandboxes. All of it imports on any system.
"""

from arena.sandbox.limits import SandboxLimits
from arena.sandbox.runtime import Runtime
from arena.sandbox.slot import Launch, Slot
from arena.sandbox.support import probe
from arena.sandbox.uploads import RunnableBot, SandboxLauncher, prepare_sample, prepare_upload

__all__ = [
    "Launch",
    "RunnableBot",
    "Runtime",
    "SandboxLauncher",
    "SandboxLimits",
    "Slot",
    "prepare_sample",
    "prepare_upload",
    "probe",
]
