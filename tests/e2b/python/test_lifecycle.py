from datetime import UTC, datetime, timedelta

import e2b
import pytest
from e2b import SandboxQuery, SandboxState
from sdks import eventually, finish, is_async

PAUSES = {"on_timeout": "pause"}


def seconds_left(box):
    return (box.get_info().end_at - datetime.now(UTC)).total_seconds()


def ids(paginator):
    return [info.sandbox_id for info in paginator.next_items()]


def test_a_sandbox_is_described_as_it_was_asked_for(sdk):
    box = sdk.create(
        timeout=900, metadata={"job": "é 1"}, envs={"COLOUR": "blue"}, cpu_count=1, memory_mb=512
    )
    info = box.get_info()
    assert (info.sandbox_id, info.template_id, info.name) == (box.sandbox_id, "base", "base")
    assert (info.state, info.metadata) == (SandboxState.RUNNING, {"job": "é 1"})
    assert (info.cpu_count, info.memory_mb, info.envd_version) == (1, 512, "0.6.4")
    assert info.lifecycle == {"on_timeout": "kill", "auto_resume": False, "paused_retention": None}
    assert 840 < (info.end_at - info.started_at).total_seconds() <= 900
    assert sdk.get_info(box.sandbox_id) == info
    assert sdk.connect(box.sandbox_id).commands.run("echo $COLOUR").stdout == "blue\n"


def test_a_killed_sandbox_is_gone_for_every_method(sdk, box):
    running = box.commands.run("sleep 600", background=True)
    assert box.is_running() and box.kill()
    assert not box.is_running() and not sdk.kill(box.sandbox_id)
    for call in [box.get_info, box.connect, box.pause, box.fork, box.create_snapshot]:
        pytest.raises(e2b.SandboxNotFoundException, call)
    pytest.raises(e2b.SandboxNotFoundException, box.get_metrics)
    pytest.raises(e2b.SandboxNotFoundException, box.set_timeout, 10)
    pytest.raises(e2b.SandboxNotFoundException, box.update_network, {})
    pytest.raises(e2b.SandboxNotRunningException, running.wait)
    for call in [box.commands.run, box.files.read, box.files.exists]:
        pytest.raises(e2b.SandboxNotRunningException, call, "a")


def test_leaving_a_with_block_kills(sdk, box):
    async def leave():
        async with box.target:
            pass

    if is_async(sdk):
        finish(leave())
    else:
        with box.target:
            pass
    assert ids(sdk.list()) == []


def test_a_timeout_kills_and_connecting_only_lengthens_it(sdk, box):
    box.set_timeout(1000)
    end = box.get_info().end_at
    assert box.connect(timeout=5).get_info().end_at == end
    assert 1900 < seconds_left(box.connect(timeout=2000)) <= 2000
    sdk.set_timeout(box.sandbox_id, 1)
    eventually(lambda: ids(sdk.list()) == [])
    assert not box.is_running()


def test_a_pause_keeps_processes_and_wakes_only_on_connect(box):
    pid = box.commands.run("sleep 600", background=True, timeout=0).pid
    assert box.pause(strict=True) and not box.beta_pause()
    assert not box.is_running()
    pytest.raises(e2b.SandboxNotRunningException, box.commands.run, "true")
    assert box.get_info().state == SandboxState.PAUSED
    assert 40 < seconds_left(box.connect(timeout=100)) <= 100
    assert [process.pid for process in box.commands.list()] == [pid]


@pytest.mark.parametrize("mode, resume", [("filesystem", "restore"), ("full", "reboot")])
def test_a_reboot_keeps_the_whole_file_system_and_no_process(box, mode, resume):
    box.commands.run("echo a > ~/a; sudo sh -c 'echo b > /opt/b; rm /usr/bin/tac'")
    box.commands.run("sleep 600", background=True)
    assert box.pause(mode=mode)
    box.connect(on_resume={"action": resume, "memory_mb": 1024})
    assert box.commands.list() == [] and box.get_info().memory_mb == 1024
    assert box.commands.run("cat a /opt/b; test ! -e /usr/bin/tac").stdout == "a\nb\n"


@pytest.mark.parametrize("action", ["pause", {"action": "pause", "mode": "filesystem"}])
def test_a_timeout_can_pause(sdk, action):
    box = sdk.create(lifecycle={"on_timeout": action})
    box.files.write("note", "kept")
    box.set_timeout(0)
    eventually(lambda: box.get_info().state == SandboxState.PAUSED)
    assert box.connect().files.read("note") == "kept"
    assert seconds_left(box) > 200


def test_a_request_resumes_one_that_asks_for_it(sdk):
    box = sdk.create(lifecycle={**PAUSES, "auto_resume": True})
    box.set_timeout(0)
    eventually(lambda: not box.is_running())
    assert box.commands.run("echo awake").stdout == "awake\n"
    assert box.is_running() and seconds_left(box) > 200


def test_retention_counts_from_the_pause(sdk):
    box = sdk.create(lifecycle={**PAUSES, "paused_retention": 7200})
    assert box.get_info().paused_expires_at is None
    box.pause()
    left = box.get_info().paused_expires_at - datetime.now(UTC)
    assert timedelta(minutes=118) < left <= timedelta(hours=2)
    pytest.raises(e2b.SandboxException, box.set_paused_retention, 5).match("1 hour")
    box.set_paused_retention(None)
    assert box.get_info().paused_expires_at is None


def test_lists_are_filtered_ordered_and_paged(sdk):
    odd = {"a b&c": "50% = é+"}
    boxes = [sdk.create(metadata=metadata) for metadata in [odd, {**odd, "n": "2"}, {}]]
    first, second, third = [box.sandbox_id for box in boxes]
    boxes[1].pause()
    assert ids(sdk.list(SandboxQuery(metadata=odd))) == [second, first]
    assert ids(sdk.list(SandboxQuery(metadata={**odd, "n": "2"}))) == [second]
    assert ids(sdk.list(SandboxQuery(state=[SandboxState.RUNNING]), order="asc")) == [first, third]
    assert ids(sdk.list(SandboxQuery(started_after=boxes[2].get_info().started_at))) == [third]
    assert ids(sdk.list(SandboxQuery(template="other"))) == []
    pages = sdk.list(limit=2)
    assert ids(pages) == [third, second] and pages.has_next
    boxes[1].kill()
    assert ids(pages) == [first] and not pages.has_next


def test_metrics_show_what_is_used(sdk):
    box = sdk.create(memory_mb=512)
    box.commands.run("head -c 64M /dev/zero > /dev/shm/a; head -c 32M /dev/zero > b")
    box.commands.run("yes > /dev/null", background=True)
    eventually(lambda: any(sample.cpu_used_pct > 1 for sample in box.get_metrics()))
    now = box.get_metrics()[-1]
    assert (now.cpu_count, now.mem_total, now.disk_total) == (2, 512 << 20, 10 << 30)
    assert now.mem_used > 64 << 20 and now.disk_used > 32 << 20
    assert box.get_metrics(end=datetime.now(UTC) - timedelta(hours=1)) == []


def test_an_idempotency_key_makes_one_sandbox(sdk):
    first, again = [sdk.create(idempotency_key="job-7").sandbox_id for _ in range(2)]
    assert first == again and ids(sdk.list()) == [first]


def test_what_cannot_be_done_is_refused_and_leaves_nothing(sdk):
    pytest.raises(e2b.AuthenticationException, sdk.create, api_key="e2b_" + "0" * 40)
    identity = {"tokens": {"a": {"audience": "b", "token_type": "JWT-SVID"}}}
    for options, status, cause in [
        ({"template": "missing"}, 404, "missing"),
        ({"memory_mb": 1}, 400, "memory_mb"),
        ({"envs": {"A=B": ""}}, 400, "A=B"),
        ({"volume_mounts": {"/mnt": "a"}}, 400, "volume"),
        ({"iam": identity}, 400, "identities"),
        ({"network": {"mask_request_host": "a"}}, 400, "maskRequestHost"),
        ({"network": {"rules": {"a.test": [{}]}}}, 400, "rules"),
        ({"network": {"deny_out": ["a.test"]}}, 400, "a.test"),
        ({"template": "base", "mcp": {"a": {}}}, None, "MCP gateway"),
    ]:
        refusal = pytest.raises(e2b.SandboxException, sdk.create, **options)
        assert refusal.match(cause) and refusal.value.status_code == status
    pytest.raises(e2b.VolumeException, e2b.Volume.create, "a").match("does not support")
    assert ids(sdk.list()) == []


def test_a_full_machine_is_a_rate_limit_and_a_pause_makes_room(sdk):
    boxes = [sdk.create() for _ in range(4)]
    pytest.raises(e2b.RateLimitException, sdk.create, retries=0)
    assert isinstance(boxes[0].fork()[0], e2b.RateLimitException)
    assert len(ids(sdk.list())) == 4
    boxes[0].pause()
    assert sdk.create().is_running()
    pytest.raises(e2b.RateLimitException, boxes[0].connect, retries=0)
