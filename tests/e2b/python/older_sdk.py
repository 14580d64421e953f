"""For an SDK that creates and connects without `/v2`. Pytest runs it only when it is named."""

import e2b
import pytest


def test_a_sandbox_lives_its_whole_life(sdk):
    box = sdk.create(timeout=600, metadata={"job": "7"})
    box.files.write("note", "kept")
    cat = box.commands.run("cat note -", background=True, stdin=True)
    cat.disconnect()
    assert box.pause() and not box.is_running()
    box = sdk.connect(box.sandbox_id)
    assert [process.pid for process in box.commands.list()] == [cat.pid]
    assert box.commands.run("cat note").stdout == "kept"
    assert [info.metadata for info in sdk.list().next_items()] == [{"job": "7"}]
    assert box.kill()
    pytest.raises(e2b.SandboxNotFoundException, box.get_info)
