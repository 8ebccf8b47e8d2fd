"""What all groups of settings share."""

from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, Literal

from pydantic import BeforeValidator, model_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict


def split_at_commas(value: object) -> object:
    if isinstance(value, str):
        return [item.strip() for item in value.split(",") if item.strip()]
    return value


CommaSeparated = Annotated[tuple[str, ...], NoDecode, BeforeValidator(split_at_commas)]
Profile = Literal["quick", "full", "paper"]
ProfileDefaults = Mapping[Profile, Mapping[str, Any]]


class SettingsGroup(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="CONSUM_",
        env_ignore_empty=True,
        frozen=True,
        hide_input_in_errors=True,
        use_attribute_docstrings=True,
    )

    profile: Profile = "quick"
    """Picks models and request defaults. Unset, it is `full` on a GPU of 16 GB or more."""

    profiles: ClassVar[ProfileDefaults] = {}
    """The defaults that a profile changes. They add to those of the base classes."""

    @classmethod
    def defaults_of(cls, profile: str) -> dict[str, Any]:
        tables = (vars(base).get("profiles", {}) for base in reversed(cls.__mro__))
        return {name: value for table in tables for name, value in table.get(profile, {}).items()}

    @model_validator(mode="before")
    @classmethod
    def _fill_from_profile(cls, given: dict[str, Any]) -> dict[str, Any]:
        return cls.defaults_of(given.get("profile", "quick")) | given
