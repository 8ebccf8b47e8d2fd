from consum_core.settings import Settings, checkpoints
from consum_services.generator.bart.settings import BartSettings


def test_a_profile_supplies_defaults_and_the_environment_overrides_them(monkeypatch):
    monkeypatch.setenv("CONSUM_PROFILE", "paper")
    monkeypatch.setenv("CONSUM_NUM_REFERENCES", "8")
    settings = Settings()
    assert settings.of_plugin(BartSettings).default_pool() == (16, 8)
    assert settings.nli_model == checkpoints.NLI_LARGE


def test_lists_are_comma_separated(monkeypatch):
    monkeypatch.setenv("CONSUM_METRICS", "fenice, fizz")
    assert Settings().metrics == ("fenice", "fizz")
