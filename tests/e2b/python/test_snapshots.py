import e2b
import pytest
from e2b import SandboxQuery


def ids(paginator):
    return [snapshot.snapshot_id for snapshot in paginator.next_items()]


def test_a_snapshot_is_a_template_that_outlives_its_sandbox(sdk):
    box = sdk.create(envs={"COLOUR": "blue"})
    box.files.write("/etc/note", "then", user="root")
    snapshot = box.create_snapshot()
    box.files.write("/etc/note", "later", user="root")
    box.kill()
    copy = sdk.create(snapshot.snapshot_id)
    assert copy.get_info().template_id == snapshot.snapshot_id
    assert sdk.delete_snapshot(snapshot.snapshot_id)
    assert not sdk.delete_snapshot(snapshot.snapshot_id)
    assert copy.commands.run("cat /etc/note; echo $COLOUR").stdout == "thenblue\n"


def test_a_name_goes_to_the_latest_snapshot(sdk, box):
    other = sdk.create().create_snapshot().snapshot_id
    first = box.create_snapshot("ready")
    box.files.write("note", "second")
    box.pause(mode="filesystem")
    assert sdk.create_snapshot(box.sandbox_id, "ready", mode="filesystem") == first
    assert first.names == ["ready"] and e2b.Template.exists("ready")
    assert not e2b.Template.exists("unready")
    assert sdk.create("ready").files.read("note") == "second"
    assert len(sdk.list(SandboxQuery(template="ready")).next_items()) == 1
    assert ids(box.list_snapshots()) == ids(sdk.list_snapshots(name="ready")) == [first.snapshot_id]
    pages = sdk.list_snapshots(limit=1)
    assert ids(pages) + ids(pages) == [first.snapshot_id, other]
    pytest.raises(e2b.SandboxException, box.create_snapshot, mode="full").match("memory")


def test_forks_have_the_files_of_one_instant_and_no_process(sdk):
    box = sdk.create(metadata={"job": "7"}, allow_internet_access=False)
    count = "mkdir n; cd n; for ((i = 1; ; i++)); do : > $i; echo $i; sleep 0.002; done"
    writer = box.commands.run(count + " > /dev/null", background=True)
    box.commands.run("until test -e n/20; do sleep 0.01; done")
    first, second = box.fork(count=2, timeout=60)
    for fork in [first, second]:
        numbers = sorted(int(entry.name) for entry in fork.files.list("n"))
        assert numbers == list(range(1, max(len(numbers), 20) + 1))
        assert fork.commands.list() == []
        info = fork.get_info()
        assert (info.metadata, info.allow_internet_access) == ({"job": "7"}, False)
    first.files.write("mine", "")
    assert not second.files.exists("mine") and not box.files.exists("mine")
    assert writer.kill()
    assert sdk.fork(first.sandbox_id)[0].files.exists("mine")


def test_a_template_keeps_its_network_rules_and_cannot_replace_the_guest(sdk):
    box = sdk.create(allow_internet_access=False)
    box.commands.run("rm -rf /.sablon; test ! -e /.sablon/guest", user="root")
    copy = sdk.create(box.create_snapshot().snapshot_id)
    assert copy.commands.run("echo alive").stdout == "alive\n"
    assert copy.get_info().network == box.get_info().network
