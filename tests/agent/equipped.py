"""An agent with tools, or one that may explore."""

import json
from contextlib import asynccontextmanager

from agent.agent import Agent
from agent.cache.memory import MemoryCache
from agent.models.client import Models
from agent.models.options import ModelOptions
from agent.sources.connect import open_source
from agent.sources.options import Limits, SourceOptions
from tests.agent.market import BERLIN, NOW


@asynccontextmanager
async def equipped(url, ollama, now=NOW, **equipment):
    source = open_source("shop", SourceOptions(url=url), Limits(), BERLIN)
    models = Models(ModelOptions(host=ollama.url))
    try:
        yield Agent([source], models, MemoryCache(), BERLIN, clock=lambda _: now, **equipment)
    finally:
        await source.close()
        await models.close()


def choose(ollama, tool):
    ollama.reply(json.dumps({"kind": "data", "text": "", "source": tool}))
