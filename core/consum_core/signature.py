"""The name under which plugins import signatures."""

from consum_core.wire.signature import *  # noqa: F403
