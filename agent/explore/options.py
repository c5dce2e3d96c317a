"""The [explore] table of the settings."""

from pydantic import PositiveFloat

from agent.options import Options


class ExploreOptions(Options):
    time_budget_s: PositiveFloat = 120
