"""The stand-alone app's first lines."""

import os
import sys
from pathlib import Path

from kernel_explorer.cli.main import main
from kernel_explorer.jit import processes

COMPILE_OPTION = "--compile-loops"  # needed only on a processor that cannot run the shipped loops

if sys.platform == "win32":  # of the two programs, this is the one that others should start
    sys.executable = str(Path(sys.executable).with_name("kernel-explorer.exe"))
if sys.platform == "linux":  # programs that the app starts must get the system's libraries, not ours
    os.environ["LD_LIBRARY_PATH"] = os.environ.get("LD_LIBRARY_PATH_ORIG", "")
    os.environ["PYINSTALLER_RESET_ENVIRONMENT"] = "1"  # and so a second copy of the app must set the path anew

processes.own_command = [sys.executable, COMPILE_OPTION]
if sys.argv[1:2] == [COMPILE_OPTION]:
    processes.main(*sys.argv[2:])
else:
    sys.exit(main())
