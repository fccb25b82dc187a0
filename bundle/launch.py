"""The stand-alone app's first lines."""

import os
import sys
from pathlib import Path

import platformdirs

from kernel_explorer import jit
from kernel_explorer.cli.main import main

# The app's own folder may be read-only, or signed.
os.environ.setdefault("NUMBA_CACHE_DIR", platformdirs.user_cache_dir("kernel-explorer", False))
if sys.platform == "win32":  # numba stamps its cache with the executable, and there are two
    sys.executable = str(Path(sys.executable).with_name("kernel-explorer.exe"))
if sys.platform == "linux":  # programs that the app starts must get the system's libraries, not ours
    os.environ["LD_LIBRARY_PATH"] = os.environ.get("LD_LIBRARY_PATH_ORIG", "")
    os.environ["PYINSTALLER_RESET_ENVIRONMENT"] = "1"  # and so a second copy of the app must set the path anew

if sys.argv[1:2] == [jit.COMPILE_OPTION]:
    jit.compile_half(sys.argv[2] == "True")
else:
    sys.exit(main())
