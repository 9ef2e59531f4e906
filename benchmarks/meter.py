"""What this process has used. Only the standard library is imported, since the peers' environments have no more."""

import os
import re
import time
from pathlib import Path


def cpu_seconds() -> float:
    """Of every thread, and of the children that have ended."""
    times = os.times()
    return time.process_time() + times.children_user + times.children_system


def peak_mib() -> float:
    """The most memory that was resident. `ru_maxrss` would start at the parent's figure."""
    (kib,) = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())
    return int(kib) / 1024


def reset_peak() -> float:
    """Gives what is resident now."""
    Path("/proc/self/clear_refs").write_text("5")
    return peak_mib()
