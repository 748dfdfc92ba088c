"""Running a stranger's program under bubblewrap. It knows nothing of matches or the store.

`Runtime` is what a sandbox holds, `SandboxLimits` what it may use, and `Sandbox` is one that runs.
`probe` says whether this machine can have any. All of it imports on any system.
"""

from workers.runner.sandbox.command import URL
from workers.runner.sandbox.limits import SandboxLimits
from workers.runner.sandbox.runtime import Description, Runtime
from workers.runner.sandbox.sandbox import Sandbox
from workers.runner.sandbox.support import probe
from workers.runner.sandbox.watch import ThreadTime, Usage

__all__ = [
    "URL",
    "Description",
    "Runtime",
    "Sandbox",
    "SandboxLimits",
    "ThreadTime",
    "Usage",
    "probe",
]
