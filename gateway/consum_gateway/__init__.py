"""ConSUM's gateway: the public API. It needs no torch and imports no service."""
