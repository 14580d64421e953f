import e2b
import pytest

ASKS_FOR_A_PASSWORD = """
from http.server import *
class Refuse(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(401); self.send_header("WWW-Authenticate", "Basic"); self.end_headers()
server = HTTPServer(("", 8000), Refuse); open("listening", "w"); server.serve_forever()
"""


def test_work_goes_from_one_clone_to_another(box):
    git, one, two, remote = box.git, "/home/user/one", "/home/user/two", "/home/user/remote.git"
    git.configure_user("Ada", "ada@example.test")
    git.init(remote, bare=True, initial_branch="trunk")
    git.init(one, initial_branch="trunk")
    git.set_config("sablon.colour", "blue", scope="local", path=one)
    assert git.get_config("sablon.colour", scope="local", path=one) == "blue"
    box.files.write("one/file", "first")
    assert git.status(one).has_untracked
    git.add(one)
    git.commit(one, "First")
    git.remote_add(one, "origin", remote)
    assert git.remote_get(one, "origin") == remote
    pytest.raises(e2b.GitUpstreamException, git.pull, one)
    git.push(one, remote="origin", branch="trunk")
    git.clone(remote, path=two)

    box.files.write("one/file", "second")
    git.add(one, files=["file"])
    git.commit(one, "Second")
    assert git.status(one).ahead == 1
    git.push(one)
    git.pull(two)
    box.files.write("two/file", "scribble")
    git.restore(two, ["file"])
    assert box.files.read("two/file") == "second"
    git.reset(two, mode="hard", target="HEAD~")
    assert box.files.read("two/file") == "first"

    git.create_branch(two, "idea")
    assert git.branches(two).current_branch == "idea"
    git.checkout_branch(two, "trunk")
    git.delete_branch(two, "idea")
    assert git.branches(two).branches == ["trunk"]


def test_credentials_are_missed_and_stored(box):
    box.commands.run(ASKS_FOR_A_PASSWORD, shell=["python3", "-c"], background=True)
    box.commands.run("until test -e listening; do sleep 0.01; done")
    pytest.raises(e2b.GitAuthException, box.git.clone, "http://localhost:8000/private.git")
    box.git.dangerously_authenticate("ada", "secret", host="git.test")
    assert box.files.read(".git-credentials") == "https://ada:secret@git.test\n"
