"""The name under which plugins import requests and responses."""

from consum_core.wire.api import *  # noqa: F403
