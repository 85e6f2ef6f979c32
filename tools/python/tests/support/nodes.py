"""Questions to the nodes of a cluster."""

from support.system import until

from scmptcp.errors import LauncherError


def patiently(what, probe, timeout_s=60):
    """Like `until`, but a node may refuse meanwhile, as it does during an election."""
    refusal = None

    def attempt():
        nonlocal refusal
        try:
            refusal = None
            return probe()
        except LauncherError as error:
            refusal = error
            return None

    try:
        return until(what, attempt, timeout_s)
    except LauncherError as error:
        raise LauncherError(f"{error}; the last refusal: {refusal}") from None


def roles(node):
    """By node id."""
    return {each["id"]: each["role"] for each in node.ask("GET", "status")["nodes"]}


def await_leader(cluster, nodes):
    """Waits until these nodes agree that one of them leads, and that the rest of them follow. Returns that one."""

    def agreed():
        views = [roles(node) for node in nodes]
        present = sorted(views[0].get(node.address, "absent") for node in nodes)
        settled = all(view == views[0] for view in views) and present == ["follower"] * (len(nodes) - 1) + ["leader"]
        return settled and cluster.node(nodes[0].ask("GET", "status")["leader"])

    return patiently("one leader", agreed)


def connection(node, transfer):
    """Found by the token that the server's kernel reports."""
    return node.ask("GET", f"connections/{transfer.server_token}")


def active(node, transfer):
    """The connection's subflows that have rules, by source port."""
    return {each["srcPort"]: each for each in connection(node, transfer)["subflows"] if each["state"] == "active"}


def real_ports(transfer):
    return {each.src_port for each in transfer.subflows()}


def await_subflows(nodes, transfer, count=None):
    """Waits until every node lists the subflows of the client's kernel, that many if given. Returns their ports."""

    def listed():
        ports = real_ports(transfer)
        return count in (None, len(ports)) and all(ports <= set(active(node, transfer)) for node in nodes) and ports

    return patiently(f"{count or 'the'} subflows of {transfer} on every node", listed)


def real_path(network, transfer, port):
    """A subflow's way through the rules that are in the switches, such as "124"."""
    from scmptcp.lab.tracing import Tracer

    [flow] = [each for each in transfer.subflows() if each.src_port == port]
    return "".join(hop.switch for hop in Tracer(network).trace(transfer.client, flow))


def await_real_path(network, transfer, port, path):
    patiently(f"the path {path}", lambda: real_path(network, transfer, port) == path)


def open_and_close(asked_to_open, asked_to_close, transfer):
    """Has the client open one more subflow and close it again, through two nodes' shells."""
    before = real_ports(transfer)
    asked_to_open.cli(f"scmptcp:open {transfer.server_token} {min(before)}")
    [opened] = await_subflows([asked_to_open, asked_to_close], transfer, len(before) + 1) - before
    asked_to_close.cli(f"scmptcp:close {transfer.server_token} {opened}")
    until("the host to close it", lambda: real_ports(transfer) == before)
