"""warpsafe-audit. Python runs this folder, or the zip of it that the build makes."""

import sys

from warpsafe_audit.command import main

sys.exit(main("(not packed)"))  # pack.cmake puts the project's version here.
