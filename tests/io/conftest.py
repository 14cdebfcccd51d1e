import pytest

from trimrank.io import read


@pytest.fixture
def write(tmp_path):
    def write_file(content, name="data.csv", encoding="utf-8"):
        (tmp_path / name).write_bytes(
            content.encode(encoding) if isinstance(content, str) else content
        )
        return tmp_path / name

    return write_file


@pytest.fixture
def load(write):
    def write_and_read(content, name="data.csv", features=None, **options):
        if features:
            options["features"] = write(features, "features.csv")
        return read(write(content, name), **options)

    return write_and_read
