from tests.agent.sources.opening import create, opened, sqlite_file  # noqa: F401 (fixtures)
