"""The name under which plugins import errors."""

from consum_core.wire.errors import *  # noqa: F403
