"""Run by Alembic, on the connection that `bot.store.database` hands it."""

from alembic import context

from bot.store.tables import VERSION_TABLE

context.configure(connection=context.config.attributes["connection"], version_table=VERSION_TABLE)
context.run_migrations()
