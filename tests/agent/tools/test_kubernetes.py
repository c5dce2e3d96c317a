import pytest

from agent.answer import Status
from agent.question import Question, Rights
from agent.tools.kubernetes import Kubernetes
from agent.tools.options import KubernetesOptions
from tests.agent.equipped import choose, equipped
from tests.agent.market import cells
from tests.fakes.kubernetes import TOKEN, FakeKubernetes, pod


def killed(at):
    return {"terminated": {"reason": "OOMKilled", "exitCode": 137, "finishedAt": at, "message": "hunter2"}}


LOOPING = {"waiting": {"reason": "CrashLoopBackOff"}}
NO_IMAGE = {"name": "migrate", "state": {"waiting": {"reason": "ErrImagePull", "message": "not found"}}}
NO_NODE = {"type": "PodScheduled", "status": "False", "reason": "Unschedulable", "message": "0/3 nodes"}
PODS = [
    pod("fine", "blog"),
    pod("job", phase="Succeeded", ready=False),
    pod("settled", restartCount=4, lastState=killed("2026-03-01T00:00:00Z")),
    pod("loop", ready=False, restartCount=9, state=LOOPING, lastState=killed("2026-03-18T13:29:00Z")),
    pod("shaky", restartCount=1, lastState=killed("2026-03-18T13:10:00Z")),
    pod(
        "new", phase="Pending", ready=False, init=[NO_IMAGE], state={"waiting": {"reason": "PodInitializing"}}
    ),
    pod("stuck", phase="Pending", ready=False, conditions=[NO_NODE]),
    pod("unready", ready=False),
]


@pytest.fixture
async def cluster():
    async with FakeKubernetes(PODS) as cluster:
        yield cluster


@pytest.fixture
def agent_with(cluster, market_file, ollama):
    def agent_with(**options):
        tool = Kubernetes(KubernetesOptions(**{"url": cluster.url, "token": TOKEN, **options}), 100)
        return equipped(market_file, ollama, tools=[tool])

    return agent_with


async def test_what_is_wrong_and_why(agent_with, ollama):
    choose(ollama, "kubernetes")
    async with agent_with() as agent:
        plain = await agent.answer(Question("Which pods are crash-looping?"))
        worded = await agent.answer(Question("is the cluster all right?"))
        canned = await agent.run(
            await agent.plan_metric("unhealthy pods", Rights(), over_period=True), Rights()
        )
    assert (plain.text, plain.model_calls, worded.model_calls) == ("Unhealthy pods: 5 of 8.", 0, 1)
    assert plain.result == worded.result == canned.result
    assert cells(plain) == [
        ("shop/loop", "CrashLoopBackOff", 9, "app: OOMKilled, exit code 137"),
        ("shop/shaky", "Restarted", 1, "app: OOMKilled, exit code 137"),
        ("shop/new", "ErrImagePull", 0, "migrate: not found"),
        ("shop/stuck", "Unschedulable", 0, "0/3 nodes"),
        ("shop/unready", "NotReady", 0, ""),
    ]


async def test_namespaces(agent_with, tmp_path):
    (tmp_path / "token").write_text(f"{TOKEN}\n")
    async with agent_with(namespaces=["blog", "void"], token=None, token_file=tmp_path / "token") as agent:
        assert (await agent.answer(Question("pod health"))).text == "Unhealthy pods: none of 1."
        assert (await agent.answer(Question("pod health in shop"))).status is Status.REFUSED
        assert (await agent.answer(Question("pod health in void"))).text == "Kubernetes has no pods in void."


@pytest.mark.parametrize(
    ("failure", "options", "expected"),
    [
        (None, {"token": "stale"}, "Kubernetes refused me (HTTP 401)"),
        (None, {"token_file": "missing"}, "kubernetes.token_file"),
        (None, {"ca_file": "missing"}, "kubernetes.ca_file"),
        (500, {}, "Kubernetes gave no usable answer (HTTP 500)"),
        ("hang", {"timeout_s": 0.1}, "Kubernetes gave no answer within 0.1 s"),
    ],
)
async def test_a_failure_is_one_sentence(agent_with, cluster, failure, options, expected):
    cluster.failure = failure
    async with agent_with(**options) as agent:
        answer = await agent.answer(Question("unhealthy pods"))
    assert answer.status is Status.ERROR
    assert expected in answer.text
