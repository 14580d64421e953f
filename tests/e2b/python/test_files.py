import io
import os
from datetime import UTC, datetime, timedelta

import e2b
import httpx
import pytest
from e2b import FilesystemEventType as Event
from e2b import FileType
from sdks import eventually, finish, is_async

LARGE = os.urandom(3 << 20)


@pytest.mark.parametrize("options", [{}, {"use_octet_stream": True}, {"gzip": True}])
def test_what_is_written_reads_back(box, options):
    for data in [LARGE, b"", LARGE[: 1 << 20], "é\r\n".encode()]:
        written = box.files.write('deep/a "b" %20é.bin', data, **options)
        assert (written.name, written.type) == ('a "b" %20é.bin', FileType.FILE)
        assert written.path == "/home/user/deep/" + written.name
        assert box.files.read(written.path, format="bytes", gzip=True) == data
    assert box.files.read("~/deep/" + written.name) == "é\r\n"
    assert len(box.files.list("deep")) == 1


def test_files_stream_both_ways(box):
    async def gather(stream):
        return [chunk async for chunk in stream]

    box.files.write("large", io.BytesIO(LARGE))
    stream = box.files.read("large", format="stream")
    assert b"".join(finish(gather(stream)) if is_async(box) else stream) == LARGE
    assert "Name:" in box.files.read("/proc/1/status")


def test_a_pause_cuts_a_download_short_with_an_error(box):
    box.commands.run("truncate -s 1G hollow")
    with httpx.stream("GET", box.download_url("hollow")) as download:
        box.pause()
        pytest.raises(httpx.RemoteProtocolError, download.read)
    assert not box.is_running()


def test_many_files_go_anywhere_and_belong_to_their_user(box):
    files = [{"path": "a/one", "data": "1"}, {"path": "/etc/b/two", "data": b"2"}]
    written = box.files.write_files(files, user="root")
    assert [file.path for file in written] == ["/root/a/one", "/etc/b/two"]
    box.files.write("/srv/c/three", "3")
    owners = box.commands.run("stat -c %U /etc/b /etc/b/two /srv/c /srv/c/three").stdout
    assert owners.split() == ["root", "root", "user", "user"]


def test_entries_are_described(box):
    # gVisor has no extended attributes to keep it in.
    on_gvisor = "gVisor" in box.commands.run("dmesg || true").stdout
    metadata = None if on_gvisor else {"author": "ada"}
    box.files.write("top/b/file", "12345", metadata=metadata)
    box.commands.run("cd top; chmod 750 b/file; ln -s b a; ln -s missing c")
    file = box.files.get_info("top/b/file")
    assert (file.size, file.mode, file.permissions) == (5, 0o750, "-rwxr-x---")
    assert (file.owner, file.group, file.metadata) == ("user", "user", metadata)
    assert abs(datetime.now(UTC) - file.modified_time) < timedelta(minutes=5)
    link, folder, inner, dangling = box.files.list("top", depth=2)
    assert (link.type, link.symlink_target_type) == (FileType.SYMLINK, FileType.DIR)
    assert (link.symlink_target, dangling.symlink_target) == ("/home/user/top/b", "missing")
    assert (folder.type, folder.permissions, inner) == (FileType.DIR, "drwxr-xr-x", file)
    assert [entry.name for entry in box.files.list("top")] == ["a", "b", "c"]

    assert box.files.write("top/a/file", "through the link").metadata is None
    assert box.files.get_info("top/b/file").mode == 0o750


def test_files_are_made_moved_and_removed(box):
    files = box.files
    assert files.make_dir("a/b") and not files.make_dir("a/b")
    files.write("a/b/file", "text")
    assert files.rename("a/b", "c/d").path == "/home/user/c/d"
    assert files.read("c/d/file") == "text" and not files.exists("a/b")
    pytest.raises(e2b.InvalidArgumentException, files.make_dir, "c/d/file")
    pytest.raises(e2b.InvalidArgumentException, files.read, "c")
    pytest.raises(e2b.InvalidArgumentException, files.write, "c", "")
    pytest.raises(e2b.InvalidArgumentException, files.remove, "")
    files.remove("c")
    files.remove("c")
    for call in [files.read, files.get_info, files.list, lambda path: files.rename(path, "e/f")]:
        pytest.raises(e2b.FileNotFoundException, call, "c")
    assert not files.exists("e")


def test_a_write_that_fails_leaves_what_was_there(sdk):
    box = sdk.create("small")
    box.files.write("d/file", "old")
    box.commands.run("fallocate -l $(($(df -k --output=avail . | tail -1) - 256))K filler")
    for path in ["d/file", "d/new"]:
        pytest.raises(e2b.NotEnoughSpaceException, box.files.write, path, LARGE[: 600 << 10])
    assert [entry.name for entry in box.files.list("d")] == ["file"]
    assert box.files.read("d/file") == "old"


def watch(box, path, **options):
    """The handle, and a function that gives every event so far."""
    events = []
    if is_async(box):
        return box.files.watch_dir(path, events.append, **options), lambda: events
    handle = box.files.watch_dir(path, **options)
    return handle, lambda: events.extend(handle.get_new_events()) or events


def test_changes_are_reported_in_order(box):
    box.files.write("w/node_modules/old", "1")
    flat, flat_events = watch(box, "w")
    deep, deep_events = watch(box, "w", recursive=True, include_entry=True)
    box.files.write("w/node_modules/old", "22")
    box.commands.run("cd w; echo > a; chmod 600 a; mv a b; rm b")
    eventually(lambda: len(flat_events()) >= 6 and len(deep_events()) >= 7)
    assert [(event.type, event.name) for event in flat_events()] == [
        (Event.CREATE, "a"),
        (Event.WRITE, "a"),
        (Event.CHMOD, "a"),
        (Event.RENAME, "a"),
        (Event.CREATE, "b"),
        (Event.REMOVE, "b"),
    ]
    first = deep_events()[0]
    assert (first.type, first.name, first.entry.size) == (Event.WRITE, "node_modules/old", 2)
    flat.stop()
    deep.stop()
    pytest.raises(e2b.FileNotFoundException, watch, box, "missing")
    pytest.raises(e2b.InvalidArgumentException, watch, box, "w/node_modules/old")


def test_a_signed_url_opens_one_file_one_way_for_a_while(sdk, box):
    other = sdk.create()
    other.files.write("page.html", "other")
    upload = box.upload_url("page.html", use_signature_expiration=600)
    assert (
        httpx.post(upload, files={"file": ("elsewhere", b"<p>")}).json()[0]["name"] == "page.html"
    )
    form = {"content-type": "multipart/form-data; boundary=never"}
    assert "belong to no file" in httpx.post(upload, content=b"a" * (17 << 20), headers=form).text
    download = box.download_url("page.html", user="user")
    page = httpx.get(download)
    assert page.text == "<p>" and page.headers["content-disposition"].startswith("attachment")
    assert httpx.get(other.download_url("page.html")).text == "other"
    for refused in [
        httpx.get(upload),
        httpx.post(download, content=b"no"),
        httpx.get(download.replace("page.html", ".bashrc")),
        httpx.get(download.replace("=user", "=root")),
        httpx.get(box.download_url("page.html", use_signature_expiration=-60)),
        httpx.get(download.split("&signature")[0], headers={"E2b-Sandbox-Id": box.sandbox_id}),
    ]:
        assert refused.status_code == 401


def test_a_token_opens_its_own_sandbox_alone(sdk, box):
    headers = box.connection_config.sandbox_headers
    health = os.environ["E2B_SANDBOX_URL"] + "/health"
    by_host = {"Host": box.get_host(49983), "X-Access-Token": headers["X-Access-Token"]}
    assert httpx.get(health, headers=by_host).status_code == 204
    stolen = {**headers, "E2b-Sandbox-Id": sdk.create().sandbox_id}
    assert httpx.get(health, headers=stolen).status_code == 401
