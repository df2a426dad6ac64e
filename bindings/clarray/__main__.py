"""The entry point of `python -m clarray`."""

import sys

from clarray._cli import main

sys.exit(main())
