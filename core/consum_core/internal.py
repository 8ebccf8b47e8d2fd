"""The name under which plugins import tasks and pools."""

from consum_core.wire.internal import *  # noqa: F403
