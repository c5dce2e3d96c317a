import pytest

from tests.agent.market import MARKET, sqlite_file


@pytest.fixture(scope="module")
def market_file(tmp_path_factory):
    return sqlite_file(tmp_path_factory.mktemp("market"))


@pytest.fixture
def market_url(postgres):
    return postgres.create(MARKET)
