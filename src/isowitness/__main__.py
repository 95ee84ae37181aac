"""`python -m isowitness` is the `isowitness` command, for jobs whose PATH does not hold it."""

import sys

from isowitness.cli import main

sys.exit(main())
