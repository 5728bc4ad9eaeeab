from tests.standins.postgres import postgres  # noqa: F401
