"""The internet here is a stand-in, in a namespace that has no way out."""

import os

import httpx

ADDRESS, PORT = os.environ["STAND_IN_SERVER"].split(":")


def reaches(box, host):
    line = f"(exec 3<>/dev/tcp/{host}/{PORT}) 2>/dev/null && echo yes; true"
    return box.commands.run(line).stdout == "yes\n"


def visit(box, port, **headers):
    headers = {"Host": box.get_host(port), **headers}
    return httpx.get(os.environ["E2B_SANDBOX_URL"] + "/files", headers=headers, timeout=60)


def serve(box):
    box.files.write("files", "the app's own")
    box.commands.run("python3 -m http.server 8000 --bind 127.0.0.1", background=True)


def test_outbound_rules_are_set_and_replaced(sdk):
    assert reaches(sdk.create(), ADDRESS)
    assert not reaches(sdk.create(allow_internet_access=False), ADDRESS)
    rules = {"deny_out": ["0.0.0.0/0"], "allow_out": ["*.shop.test"]}
    box = sdk.create(network=rules)
    assert box.get_info().network == {**rules, "allow_public_traffic": True}
    assert not reaches(box, ADDRESS) and not reaches(box, "other.test")
    assert reaches(box, "api.shop.test")
    box.update_network({"deny_out": [ADDRESS]})
    assert not reaches(box, "api.shop.test")
    sdk.update_network(box.sandbox_id, {})
    assert reaches(box, "other.test")


def test_a_port_is_public_by_its_host_name_while_the_sandbox_runs(box):
    serve(box)
    assert visit(box, 8000).text == "the app's own"
    by_headers = {"E2b-Sandbox-Id": box.sandbox_id, "E2b-Sandbox-Port": "8000"}
    assert visit(box, 8000, Host="127.0.0.1", **by_headers).text == "the app's own"
    box.pause()
    assert visit(box, 8000).status_code == 502 and not box.is_running()


def test_a_private_port_takes_its_token_which_may_wake_it(sdk):
    lifecycle = {"on_timeout": "pause", "auto_resume": True}
    box, other = [
        sdk.create(network={"allow_public_traffic": False}, lifecycle=lifecycle) for _ in range(2)
    ]
    serve(box)
    box.pause()
    for token in ["", other.traffic_access_token]:
        assert visit(box, 8000, **{"e2b-traffic-access-token": token}).status_code == 401
    assert not box.is_running()
    answer = visit(box, 8000, **{"e2b-traffic-access-token": box.traffic_access_token})
    assert answer.text == "the app's own"


def test_the_mcp_helpers_name_a_port_and_read_a_file(box):
    box.files.write("/etc/mcp-gateway/.token", "token", user="root")
    assert box.get_mcp_token() == "token"
    assert box.get_mcp_url() == f"https://50005-{box.sandbox_id}.sablon.localhost:7420/mcp"
