import os
from importlib.util import find_spec

import pytest

from isowitness.common.errors import InputError
from isowitness.features.protein_model import download_model


@pytest.fixture(scope="session")
def model_name():
    """The smallest ESM-2 model. Without the extra, its tests are skipped, except in CI."""
    if not find_spec("transformers") and os.environ.get("CI") != "true":
        pytest.skip("needs the extra isowitness[protein]")
    return "facebook/esm2_t6_8M_UR50D"


@pytest.fixture(scope="session")
def model_directory(model_name, tmp_path_factory):
    directory = tmp_path_factory.mktemp("models") / "esm2"
    try:
        download_model(model_name, directory)
    except InputError as error:
        if os.environ.get("CI") == "true":
            raise
        pytest.skip(str(error))
    return directory
