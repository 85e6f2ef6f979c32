"""What the gateways' tests do to a `World`, and ask of it."""

import json
import re
import subprocess

from support.agent_hosts import until


def run(gateway, *arguments):
    config = [] if "release" in arguments else ["--config", gateway.config]
    command = [*gateway.enter, gateway.program, *arguments, *config]
    return subprocess.run(command, capture_output=True, text=True, timeout=20)


def bytes_on(terminal):
    return {name: link["sentBytes"] + link["receivedBytes"] for name, link in terminal.links().items()}


def assert_only_carrier(world, name):
    """Of data in both directions, once the hub too has had time to hear of the priorities."""
    terminal = world.terminals[0]

    def is_alone():
        before = bytes_on(terminal)
        for _ in range(20):
            world.exchange()
        until("the counters", lambda: sum(bytes_on(terminal).values()) > sum(before.values()) + 50_000)
        return [link for link, count in bytes_on(terminal).items() if count > before[link] + 1000] == [name]

    until(f"all data on {name}", is_alone)


def middlebox(world, name, rule, hook="prerouting"):
    """An nftables table at the hub, whose chain "in" has this rule."""
    chain = f"chain in {{ type filter hook {hook} priority 0; {rule}; }}"
    world.hub_host.run("nft -f -", f"table inet {name} {{\n{chain}\n}}")


def silence(world, link, silent=True):
    rules = f"add table inet {link}; add chain inet {link} in {{ type filter hook prerouting priority 0; }}\n"
    rules += f"add chain inet {link} out {{ type filter hook postrouting priority 0; }}\n"
    rules += f'add rule inet {link} in iifname "t0{link}" drop; add rule inet {link} out oifname "t0{link}" drop'
    world.hub_host.run("nft -f -", rules if silent else f"delete table inet {link}")


def kill(gateway):
    killed, gateway.process = gateway.process, None
    killed.kill()
    killed.communicate()


def edit(gateway, pattern, replacement):
    gateway.config.write_text(re.sub(pattern, replacement, gateway.config.read_text()))


def problems(gateway):
    """The exit status of `check`, and its findings that are not ok, by their check."""
    done = run(gateway, "check", "--json")
    found = [each for each in json.loads(done.stdout)["findings"] if each["check"] != "congestion-control"]
    return done.returncode, {each["check"]: each for each in found if each["level"] != "ok"}


def counted(host, table):
    """The packets at the one counter in that nftables table."""
    return int(re.search(r"packets (\d+)", host.run(f"nft list table inet {table}"))[1])
