"""Settings of the processes: where they run, where the others are, and what they keep."""

from typing import Annotated, ClassVar, Literal

from pydantic import BeforeValidator, Field, NonNegativeInt, PositiveInt, SecretStr
from pydantic_settings import NoDecode

from consum_core.settings.base import (
    CommaSeparated,
    ProfileDefaults,
    SettingsGroup,
    split_at_commas,
)


def _split_pairs(value: object) -> object:
    if not isinstance(value, str):
        return value
    pairs = [item.partition("=") for item in value.split(",") if item.strip()]
    if not all(equals for _, equals, _ in pairs):
        raise ValueError("must be name=URL pairs, separated by commas")
    return {name.strip(): url.strip() for name, _, url in pairs}


Precision = Literal["float32", "bfloat16", "float16"]
ServiceUrl = Annotated[str, Field(pattern=r"^(https?://[^/\s]|unix:///)\S*$")]
ServiceUrls = Annotated[dict[str, ServiceUrl], NoDecode, BeforeValidator(_split_pairs)]
Secrets = Annotated[tuple[SecretStr, ...], NoDecode, BeforeValidator(split_at_commas)]


class ServingSettings(SettingsGroup):
    device: str | None = Field(None, pattern=r"^(cpu|cuda(:\d+)?)$")
    """`cpu`, `cuda` or `cuda:N`. Unset, it is the first GPU that is fit for the models."""
    precision: Precision | None = None
    """The arithmetic of all models' matrix products. Unset, it is 8-bit for the writer and the
    checker on an x86 CPU; `bfloat16` for other default models on a CPU with AVX-512 BF16, and where
    it passes its trial on a GPU; else `float32`."""
    nli_batch_tokens: PositiveInt | None = None
    """Tokens in one NLI batch. Unset, it is 1,024 on a CPU and 16,384 on a GPU."""
    decoding_cache_bytes: PositiveInt | None = None
    """Memory for the keys and values of the requests that one BART model decodes together. Unset,
    it is 500 MB, and a larger request runs alone. The GPU's fast paths set aside 1.5 to 6 GB."""
    gpu_fast_paths: bool | None = None
    """Fused attention and CUDA graphs. Unset, a model uses them if they pass their trial."""
    generator_url: ServiceUrl | None = None
    """The generator service. Unset, `consum serve` runs it in its own process."""
    consistency_url: ServiceUrl | None = None
    """The consistency service, likewise."""
    utility_url: ServiceUrl | None = None
    """The utility service, likewise."""
    controllable_url: ServiceUrl | None = None
    """The controllable service, likewise."""
    metric_urls: ServiceUrls = Field(default_factory=dict)
    """Metrics with a service of their own: `fenice=http://fenice:8000,fizz=http://fizz:8000`."""
    warm: CommaSeparated = ()
    """The generators and metrics that a process loads before it is ready, as far as it has them.
    Unset, they are those of a default request."""

    api_keys: Secrets = ()
    """Keys, separated by commas. Work then needs one, sent as `Authorization: Bearer KEY`."""
    service_key: SecretStr | None = None
    """The key that the gateway sends to services that have keys of their own."""
    allow_no_keys: bool = False
    """Allows a process without keys to bind an address other than loopback."""
    allowed_hosts: CommaSeparated = ()
    """The `Host` names, besides loopback's, that a process without keys answers to. Unset, there
    are none, unless `CONSUM_ALLOW_NO_KEYS` is true: then any will do."""
    rate_limit: str | None = Field(None, pattern=r"^[1-9]\d*/(second|minute|hour|day)$")
    """Requests that one gateway takes from each key, such as `60/minute`."""

    max_queue: PositiveInt = 32
    """Requests that a gateway or a service works on at a time, and as many small ones again. More
    get a 429. Batch requests may fill half."""
    max_wait_s: NonNegativeInt = 30
    """A gateway that holds four requests gives a 429 to one that would wait longer than this, at
    the recent pace. 0 turns that off."""
    drain_s: NonNegativeInt = 120
    """How long a process goes on with the requests that it has, after SIGTERM."""
    log_level: Literal["debug", "info", "warning", "error"] = "info"
    """`info` logs each request that does work or fails; `debug` adds probes and pages."""

    redis_url: SecretStr | None = None
    """A cache that gateways share, such as `redis://redis:6379/0`. Unset, it is in memory."""
    cache_bytes: int = Field(64_000_000, ge=0)
    """The size of the in-memory cache; 0 turns it off."""
    cache_ttl_s: PositiveInt = 86_400
    """How long either cache keeps a result."""
    share_cache: bool = False
    """Lets all API keys share results. A caller can then tell that another has sent a document."""

    profiles: ClassVar[ProfileDefaults] = {"paper": {"precision": "float32"}}
