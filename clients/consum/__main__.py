"""`python -m consum`"""

import sys

from consum.cli import main

sys.exit(main())
