"""`kernel-explorer associate`."""

import argparse

from kernel_explorer.cli.output import say
from kernel_explorer.gui.association import associate


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "It changes only your own account. Run it again after moving the app."


def run(args: argparse.Namespace) -> int:
    say(associate())
    return 0
