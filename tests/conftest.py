import os
import subprocess
import sys

import pytest
from hypothesis import HealthCheck, settings

import feedgate
from feedgate.read import delimited, fixed, sliced

settings.register_profile(
    "quick",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=int(os.environ.get("EXAMPLES", "150")),
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.load_profile("quick")


def pytest_sessionfinish(session):
    skipped = session.config.pluginmanager.get_plugin("terminalreporter").stats.get("skipped")
    if skipped and os.environ.get("FEEDGATE_NO_SKIPS"):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


@pytest.fixture
def write(tmp_path):
    def write(content, name="data.csv"):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture
def contracts(write, tmp_path):
    """A folder of contracts, from their YAML by name."""

    def contracts(texts):
        for name, text in texts.items():
            write(text, f"feeds/{name}.yaml")
        return tmp_path / "feeds"

    return contracts


@pytest.fixture
def check(write):
    """Check a file's content, or a frame, against a contract's YAML."""

    def check(content, contract=None, **options):
        source = write(content) if isinstance(content, str | bytes) else content
        return feedgate.check(source, contract and write(contract, "contract.yaml"), **options)

    return check


@pytest.fixture
def chunk_size(monkeypatch):
    def set_to(size):
        monkeypatch.setattr(delimited, "CHUNK_BYTES", size)
        monkeypatch.setattr(fixed, "CHUNK_BYTES", size)
        monkeypatch.setattr(sliced, "CHUNK_CELLS", size)

    return set_to


@pytest.fixture
def command(tmp_path):
    """Run the real command, as a process of its own."""

    def command(*arguments, wait=True, env=(), **options):
        (tmp_path / "temp").mkdir(exist_ok=True)
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "cwd": tmp_path, "text": True} | options
        env = os.environ | {"TMPDIR": str(tmp_path / "temp"), "FEEDGATE_DEBUG": "", **dict(env)}
        start = subprocess.run if wait else subprocess.Popen
        return start([sys.executable, "-m", "feedgate", *map(str, arguments)], env=env, **options)

    return command
