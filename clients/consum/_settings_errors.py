"""Says which environment variable is wrong."""

from collections.abc import Iterator
from contextlib import contextmanager

from pydantic import ValidationError

from consum_core.wire.errors import InvalidRequest


@contextmanager
def readable_settings_errors() -> Iterator[None]:
    try:
        yield
    except ValidationError as error:
        first = error.errors()[0]
        name = f"CONSUM_{first['loc'][0]}".upper() if first["loc"] else "settings"
        raise InvalidRequest.from_validation({**first, "loc": [name]}) from None
