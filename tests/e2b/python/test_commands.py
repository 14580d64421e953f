import e2b
import pytest
from e2b import PtySize
from sdks import eventually, is_async


def stream_into(box, module, pid, chunks):
    if not is_async(box):
        return module.stream_input(pid, chunks)
    stream = module.stream_input(pid)
    for chunk in chunks:
        stream.send(chunk)
    stream.close()


def test_output_comes_whole_and_as_it_is_written(box):
    out, err = [], []
    line = r"echo é; echo oops >&2; head -c 3000000 /dev/zero | tr '\0' x; printf '\xe2'"
    result = box.commands.run(line, on_stdout=out.append, on_stderr=err.append)
    assert result.stdout == "".join(out) == "é\n" + "x" * 3000000 + "\ufffd"
    assert (result.exit_code, result.error, result.stderr, err) == (0, None, "oops\n", ["oops\n"])


def test_a_command_has_its_user_folder_variables_and_shell(box):
    run = box.commands.run
    assert run("echo $USER $HOME $PWD; sudo id -u").stdout == "user /home/user /home/user\n0\n"
    assert run("echo $USER $PWD; id -u", user="root").stdout == "root /root\n0\n"
    assert run("mkdir sub; echo $A $PWD", cwd="~", envs={"A": "1"}).stdout == "1 /home/user\n"
    assert run("pwd", cwd="sub").stdout == "/home/user/sub\n"
    assert run("print(6 * 7)", shell=["python", "-c"]).stdout == "42\n"
    assert run("node -p 1+1 && git --version > /dev/null").stdout == "2\n"
    for options, cause in [
        ({"cwd": "/nowhere"}, "nowhere"),
        ({"user": "stranger"}, "stranger"),
        ({"shell": ["/bin/none"]}, "/bin/none"),
    ]:
        pytest.raises(e2b.InvalidArgumentException, run, "true", **options).match(cause)


def test_a_failure_carries_its_code_and_output(box):
    failure = pytest.raises(e2b.CommandExitException, box.commands.run, "echo no >&2; exit 3").value
    assert (failure.exit_code, failure.stderr, failure.error) == (3, "no\n", "exit status 3")


def test_a_timeout_ends_the_command(box):
    pytest.raises(e2b.TimeoutException, box.commands.run, "sleep 600", timeout=0.3)
    eventually(lambda: box.commands.list() == [])


def test_running_out_of_memory_ends_only_the_process(sdk):
    box = sdk.create(memory_mb=64)
    failure = pytest.raises(e2b.CommandExitException, box.commands.run, "tail /dev/zero").value
    assert failure.exit_code == 137 and "memory" in failure.error
    assert box.commands.run("echo alive").stdout == "alive\n"


def test_a_background_command_is_listed_left_and_found_again(sdk, box):
    line = "read word; echo $word $$"
    started = box.commands.run(line, background=True, stdin=True, envs={"A": "1"}, cwd="/tmp")
    started.disconnect()
    commands = sdk.connect(box.sandbox_id).commands
    [listed] = commands.list()
    assert (listed.pid, listed.cmd, listed.args) == (started.pid, "/bin/bash", ["-l", "-c", line])
    assert (listed.envs, listed.cwd) == ({"A": "1"}, "/tmp")
    again = commands.connect(started.pid)
    commands.send_stdin(started.pid, "hello\n")
    assert again.wait().stdout == f"hello {started.pid}\n"
    pytest.raises(e2b.NotFoundException, commands.connect, started.pid)


def test_killing_ends_all_that_the_command_started(box):
    first = box.commands.run("sleep 601 & sleep 602", background=True)
    second = box.commands.run("sleep 603", background=True)
    assert first.kill() and box.commands.kill(second.pid)
    pytest.raises(e2b.CommandExitException, first.wait)
    assert not box.commands.kill(second.pid)
    assert box.commands.run("pgrep -x sleep; true").stdout == ""


def test_input_arrives_in_order_until_it_is_closed(box):
    cat = box.commands.run("cat", background=True, stdin=True)
    cat.send_stdin("a")
    stream_into(box, box.commands, cat.pid, ["b", b"c", "é"])
    cat.close_stdin()
    assert cat.wait().stdout == "abcé"

    count = box.commands.run("wc -c", background=True, stdin=True)
    box.commands.send_stdin(count.pid, bytes(5 << 20))
    box.commands.close_stdin(count.pid)
    assert count.wait().stdout == f"{5 << 20}\n"

    deaf = box.commands.run("sleep 600", background=True)
    pytest.raises(e2b.InvalidArgumentException, deaf.send_stdin, "a").match("stdin")
    pytest.raises(e2b.NotFoundException, box.commands.send_stdin, 1, "a")
    pytest.raises(e2b.NotFoundException, stream_into, box, box.commands, 1, ["a"])


def test_a_terminal_is_resized_left_and_found_again(box):
    shown = []
    listening = {"on_data": shown.append} if is_async(box) else {}
    terminal = box.pty.create(PtySize(rows=24, cols=80), envs={"A": "one"}, **listening)
    terminal.disconnect()
    terminal = box.pty.connect(terminal.pid, **listening)
    box.pty.resize(terminal.pid, PtySize(rows=30, cols=100))
    box.pty.send_stdin(terminal.pid, b"echo $A-$TERM-$(stty size)\n")
    stream_into(box, box.pty, terminal.pid, [b"ex", b"it\n"])
    result = terminal.wait() if is_async(box) else terminal.wait(on_pty=shown.append)
    assert result.exit_code == 0 and b"one-xterm-256color-30 100" in b"".join(shown)

    doomed = box.pty.create(PtySize(rows=24, cols=80), **listening)
    assert box.pty.kill(doomed.pid) and not box.pty.kill(doomed.pid)
