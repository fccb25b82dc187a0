import sys

from kernel_explorer.cli.main import main

sys.exit(main())
