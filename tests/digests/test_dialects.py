from datetime import timedelta
from functools import partial

from agent.plan.plan import Plan
from agent.question import Rights
from digests.definition import Metric
from digests.metrics import measure
from tests.agent.market import NOW, agent_on


async def test_a_mysql_sum_of_nothing_is_zero(mariadb):
    sql = "SELECT sum(`net amount`) FROM `sales`"
    async with agent_on(mariadb.create('CREATE TABLE sales ("net amount" integer)')) as agent:
        run, span = partial(agent.run, rights=Rights()), (NOW - timedelta(days=1), NOW)
        found = await measure(Metric(sql=sql), Plan(source="db1", sql=sql), run, span)
    assert (found.aggregate, found.value) == ("sum", 0)
