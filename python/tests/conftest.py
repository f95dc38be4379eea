import os

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=int(os.environ.get("NDIUM_TEST_EXAMPLES", "60")),
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture
def file(tmp_path):
    """Makes a file whose name says nothing of its format."""

    def make(content):
        (tmp_path / "file").write_bytes(content)
        return tmp_path / "file"

    return make
