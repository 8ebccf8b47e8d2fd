"""Summarizing and checking, as tools of the Model Context Protocol."""

from consum._mcp.tools import create_server

__all__ = ["create_server"]
