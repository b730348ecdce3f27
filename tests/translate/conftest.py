import pytest

from pbem.translate.process import TranslatorProcess
from tests.support.tiny_models import install_tiny_models


@pytest.fixture(scope="session")
def models(tmp_path_factory):
    """Shared, so leave it as it is."""
    return install_tiny_models(tmp_path_factory.mktemp("models"))


@pytest.fixture
def open_translator(models):
    translators = []

    def open_translator(folder=models):
        translators.append(TranslatorProcess(folder, 100))
        return translators[-1]

    yield open_translator
    for translator in translators:
        translator.close()
