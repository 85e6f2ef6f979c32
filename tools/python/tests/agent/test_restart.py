"""An agent that follows a killed one, and what is left when the last has stopped."""

import os
import signal
import stat

import pytest
from support.agent_frames import open_more, refuse
from support.agent_hosts import until
from support.agent_product import (
    USER,
    DescriptorStore,
    as_user,
    command,
    filters,
    footprint,
    process_status,
    run,
    start,
)

HEADER_BYTES = 736
NET_ADMIN_ALONE = f"{1 << 12:016x}"


@pytest.fixture
def state(tmp_path):
    return tmp_path / "state"


@pytest.mark.parametrize(("ending", "family"), [(signal.SIGKILL, "ipv4"), (signal.SIGUSR2, "ipv6")])
def test_path_ids_keys_and_counters_survive(pair, state, ending, family):
    # Without CAP_SYS_ADMIN the old maps are out of reach, so everything must come from the file.
    prefix = ["setpriv", "--bounding-set=-all,+net_admin,+bpf", "--inh-caps=-all"]
    first = start(pair.client, "--state-directory", state, "eth0", prefix=prefix)
    pair.connect(family)
    command(pair, open_more(2, 1), 1)
    pair.joins_work(2)
    command(pair, refuse(2), 2)
    first.reaches(subflows_refused=1)
    pair.server.has_subflows(2)
    with pair.traffic("upload"):
        first.stop(ending)
        [file] = state.iterdir()
        assert pair.wire.keys in file.read_bytes()
        assert (stat.S_IMODE(state.stat().st_mode), stat.S_IMODE(file.stat().st_mode)) == (0o700, 0o600)
        # The connection keeps the limit that it announced.
        agent = start(pair.client, "--state-directory", state, "--max-subflows", "2", "eth0", prefix=prefix)
        agent.reaches(connections=1, connections_resumed=1, joins_requested=0)
        command(pair, open_more(2, 1), 1)
        command(pair, refuse(2), 2)
        agent.reaches(commands_replayed=2, commands_obeyed=0)
        command(pair, open_more(2, 3), 3)
        pair.joins_work(4)
        command(pair, refuse(3), 4)
        agent.reaches(commands_obeyed=2, subflows_refused=1)
    syns = pair.wire.syns()
    assert [syn.path_id for syn in syns] == [1, 2, 3, 2, 4]
    assert {port for _, port, _ in pair.client.has_subflows(3)} == {syns[i].sport for i in (0, 3, 4)}
    pair.near.close()
    pair.far.close()
    agent.reaches(connections=0)
    assert pair.wire.keys not in file.read_bytes()


def test_what_happened_meanwhile_is_made_up_for(new_pair, state):
    pair = new_pair(2, 1)
    first = start(pair.client, "--state-directory", state, "eth0", "eth1")
    pair.connect()
    pair.joins_work(1)
    ended = pair.near, pair.far
    pair.connect()
    pair.joins_work(2)
    first.stop(signal.SIGKILL)
    for end in ended:
        end.close()
    pair.wire.reset(pair.wire.syns()[-1])
    pair.client.has_subflows(1)
    agent = start(pair.client, "--state-directory", state, "eth0", "eth1")
    agent.reaches(connections_resumed=2, connections=1, joins_established=1)
    assert {address for address, _, _ in pair.client.has_subflows(2)} == {pair.client.address(i) for i in (0, 1)}
    pair.exchange()


def test_a_connection_from_the_gap_is_adopted_with_its_keys_and_command(pair, state):
    start(pair.client, "--state-directory", state, "eth0").stop(signal.SIGKILL)
    pair.wire.commands(lambda syn: None if syn.is_join else open_more(1, 1))
    pair.connect()
    agent = start(pair.client, "--state-directory", state, "eth0")
    agent.reaches(connections_adopted=1, joins_established=1)
    command(pair, open_more(1, 2), 1)
    agent.reaches(commands_obeyed=2, joins_established=2)
    pair.exchange()


def test_connections_of_the_kernels_path_manager_are_left_alone(pair, state):
    pair.connect()
    assert start(pair.client, "--state-directory", state, "eth0").counters()["connections"] == 0


def test_a_server_carries_on_with_old_connections_and_those_from_the_gap(new_pair, state):
    pair = new_pair()
    client = pair.client.start_agent()
    first = start(pair.server, "--state-directory", state, "--max-subflows", "2", "eth0")
    pair.connect()
    keys = pair.wire.keys
    first.reaches(connections=1)
    first.stop(signal.SIGKILL)
    pair.connect()
    agent = start(pair.server, "--state-directory", state, "--max-subflows", "2", "eth0")
    agent.reaches(connections_resumed=1, connections_adopted=1)
    command(pair, open_more(1, 1), 1, via=1)
    agent.reaches(joins_accepted=1)
    command(pair, open_more(2, 1), 1, via=0, keys=keys)
    until("the limit to be kept", lambda: agent.counters()["joins_over_limit"])
    assert (agent.counters()["joins_accepted"], client.counters()["commands_obeyed"]) == (2, 2)


def test_with_systemds_store_an_unprivileged_client_misses_nothing(new_pair, users_folder):
    pair = new_pair(1, 2)
    pair.server.start_agent()
    pair.client.program = users_folder / pair.client.program.name
    store, arguments = DescriptorStore(pair.client), ("--state-directory", users_folder, "eth0")
    store.start(*arguments, prefix=as_user("net_admin", "bpf")).stop(signal.SIGKILL)
    pair.connect()
    until("the server's ADD_ADDR", lambda: pair.client.mptcp_counters()["AddAddr"])
    agent = store.start(*arguments, prefix=as_user("net_admin", "bpf"))
    pair.joins_work(1)
    assert pair.wire.syns()[1].dst == pair.server.address(1)
    command(pair, refuse(1), 1)
    agent.reaches(subflows_refused=1, requests_failed=0)
    pair.exchange()
    status = process_status(agent.process.pid)
    assert [status[name] for name in ("CapPrm", "CapEff", "NoNewPrivs")] == [NET_ADMIN_ALONE, NET_ADMIN_ALONE, "1"]
    agent.stop()
    assert (agent.process.returncode, pair.client.sysctl("mptcp/pm_type")) == (0, "0")
    until("the store to be emptied", lambda: not store.held)


def test_with_systemds_store_a_dead_server_accepts_joins(new_pair, state):
    pair = new_pair(2, 1)
    pair.client.start_agent()
    store = DescriptorStore(pair.server)
    store.start("--state-directory", state, "eth0").stop(signal.SIGKILL)
    pair.connect()
    pair.joins_work(1)
    store.start("--state-directory", state, "eth0").reaches(connections=1, joins_accepted=1)


def test_root_does_not_become_any_other_owner_of_the_state(host, users_folder):
    agent = start(host, "--state-directory", users_folder, "eth0")
    assert (process_status(agent.process.pid)["Uid"], list(users_folder.glob("net-*"))) == ("0", [])


def test_root_becomes_the_services_user_and_can_still_do_everything(host, users_folder):
    users = users_folder / "passwd"
    users.write_text(f"_scmptcp:x:{USER}:{USER}::/:/bin/false\n")
    with_user = ["unshare", "--mount", "sh", "-c", 'mount --bind "$0" /etc/passwd && exec "$@"', users]
    before = footprint(host)
    host.program = users_folder / host.program.name
    config = users_folder / "agent.conf"
    config.write_text("interfaces = eth0 eth1\ncongestion-control = reno\n")
    # The leak checker cannot trace a process that has changed its user.
    unchecked = os.environ | {"ASAN_OPTIONS": "detect_leaks=0"}
    agent = start(host, "--state-directory", users_folder, "--config", config, prefix=with_user, env=unchecked)
    status = process_status(agent.process.pid)
    assert [status[name] for name in ("Uid", "Gid", "CapPrm")] == [str(USER), str(USER), NET_ADMIN_ALONE]
    host.add_tap()
    until("the late interface's filters", lambda: all(filters(host, "eth1")))
    agent.stop()
    assert (footprint(host)[0], any(footprint(host)[2]), list(users_folder.glob("net-*"))) == (before[0], False, [])


@pytest.mark.parametrize("successor", ["agent", "restore", "failing agent"])
def test_the_changes_of_a_killed_agent_are_undone(host, state, successor):
    host.add_tap()
    host.run("tc qdisc add dev eth1 clsact")
    before = footprint(host)
    other = "lia" if before[0][1] == "reno" else "reno"
    for _ in range(2):
        start(host, "--state-directory", state, "--congestion-control", other, "eth0", "eth1").stop(signal.SIGKILL)
    assert footprint(host)[0] == ["1", other]
    if successor == "agent":
        agent = start(host, "--state-directory", state, "eth0")
        assert (footprint(host)[0], footprint(host)[2][2:]) == (["1", before[0][1]], ["", ""])
        agent.stop()
    elif successor == "restore":
        assert run(host, "restore", "--state-directory", state).returncode == 0
    else:
        assert run(host, "--state-directory", state, "--congestion-control", "nonesuch", "eth0").returncode == 2
    assert (footprint(host), list(state.iterdir())) == (before, [])


def test_namespaces_that_share_a_directory_keep_apart(pair, new_host, state):
    start(pair.client, "--state-directory", state, "eth0")
    pair.connect()
    other = new_host()
    agent = start(other, "--state-directory", state, "lo")
    assert (agent.counters()["connections_resumed"], len(list(state.iterdir()))) == (0, 2)
    agent.stop()
    refused = run(pair.client, "restore", "--state-directory", state)
    assert refused.returncode == 1 and "another agent" in refused.stderr
    assert (pair.client.sysctl("mptcp/pm_type"), len(list(state.iterdir()))) == ("1", 1)


def _scramble_records(file):
    """Leaves a plausible limit in each record, beside counts that are far too large."""
    content = file.read_bytes()
    file.write_bytes(content[:HEADER_BYTES] + b"\5\xf0\xf0\xf0" * (len(content) // 4))


DAMAGE = {
    "cut short": lambda file: file.write_bytes(file.read_bytes()[:100]),
    "scrambled": _scramble_records,
    "readable by others": lambda file: file.chmod(0o644),
    "another user's": lambda file: os.chown(file, USER, USER),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_bad_state_file_is_not_trusted(new_pair, state, damage):
    pair = new_pair()
    first = start(pair.client, "--state-directory", state, "eth0")
    pair.connect()
    first.reaches(connections=1)
    first.stop(signal.SIGKILL)
    DAMAGE[damage](*state.iterdir())
    start(pair.client, "--state-directory", state, "eth0").reaches(connections_resumed=0, connections_adopted=1)


@pytest.mark.parametrize("opened", ["file", "directory"])
def test_restore_keeps_a_record_that_it_cannot_trust(host, state, opened):
    start(host, "--state-directory", state, "eth0").stop(signal.SIGKILL)
    [file] = state.iterdir()
    path = file if opened == "file" else state
    mode = path.stat().st_mode
    path.chmod(0o777)
    assert run(host, "restore", "--state-directory", state).returncode == 1
    path.chmod(mode)
    assert (run(host, "restore", "--state-directory", state).returncode, host.sysctl("mptcp/pm_type")) == (0, "0")


def test_without_a_usable_directory_it_warns_and_works(pair, state, capfd):
    state.mkdir()
    state.chmod(0o777)
    agent = start(pair.client, "--state-directory", state, "eth0")
    pair.connect()
    command(pair, open_more(1, 1), 1)
    agent.reaches(joins_established=1)
    assert "cannot keep state" in capfd.readouterr().err and not list(state.iterdir())
    # No other agent could restore the setting.
    agent.stop(signal.SIGUSR2)
    assert pair.client.sysctl("mptcp/pm_type") == "0"
