"""The name under which plugins import sentences."""

from consum_core.text.sentences import *  # noqa: F403
