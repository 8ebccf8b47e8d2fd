import re
from urllib.parse import urljoin

from tests.plugin_settings import models_to_pull
from tests.servers import run_consum

from consum_core.settings.checkpoints import NLI_LARGE, PINNED_REVISIONS


def test_pull_lists_what_it_has_and_names_the_setting_of_what_it_lacks(tiny_settings, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    nli = tiny_settings["nli_model"]
    models = dict.fromkeys(models_to_pull(), nli) | {"bart_model": "nobody/nothing"}
    done = run_consum("pull", llm_model="served/elsewhere", **models)
    assert done.returncode == 2
    assert re.fullmatch(rf"nli@\w{{8}}\t{re.escape(nli)}\n", done.stdout)
    assert re.findall(r"CONSUM_\w+", done.stderr) == ["CONSUM_BART_MODEL"]


def test_quick_pulls_the_models_of_the_writer_and_the_checker():
    models = models_to_pull(profile="quick")
    assert models["writer_model"].startswith("facebook/bart-large-cnn@")
    assert models["support_model"] == NLI_LARGE


def test_the_default_profiles_pin_every_model():
    for profile in ("quick", "full"):
        for model in models_to_pull(study=True, profile=profile).values():
            assert model in PINNED_REVISIONS or re.fullmatch(r".+@[0-9a-f]{40}", model)


def test_the_api_page_takes_everything_from_its_own_server(tiny_server):
    page = tiny_server.http.get("/docs")
    links = re.findall(r"""(?:src=|href=|url: )["']([^"']+)""", page.text)
    assert len(links) == 4
    for url in (urljoin(str(page.url), link) for link in links):
        assert url.startswith(f"{tiny_server.url}/")
        assert tiny_server.http.get(url).status_code == 200
