import os

import pytest
from hypothesis import HealthCheck, settings

from support import ROOT

settings.register_profile(
    "quick", derandomize=True, deadline=None, max_examples=60, database=None, suppress_health_check=list(HealthCheck)
)
settings.register_profile(
    "fuzz", deadline=None, max_examples=3000, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "quick"))


@pytest.fixture(scope="session", autouse=True)
def _own_cache(tmp_path_factory):
    """Tests share the user's environments, which are slow to build, and nothing else of the cache."""
    from topicbench.corpus.storage import cache_dir

    environments = cache_dir("environments")
    environments.mkdir(parents=True, exist_ok=True)
    cache = tmp_path_factory.mktemp("cache")
    (cache / "environments").symlink_to(environments)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TOPICBENCH_CACHE", str(cache))
        yield


@pytest.fixture(autouse=True)
def _in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("TOPICBENCH_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def plugins(monkeypatch):
    """Install the package in tests/plugins, which adds models and a search service by entry point."""
    from topicbench.adapters.registry import locations

    monkeypatch.syspath_prepend(ROOT / "tests" / "plugins")
    monkeypatch.setenv("PYTHONPATH", str(ROOT / "tests" / "plugins"))
    locations.cache_clear()
    yield
    locations.cache_clear()
