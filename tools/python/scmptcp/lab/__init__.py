"""Real switches, links and MPTCP hosts inside private namespaces. docs/experiments.md shows how to use them.

`job` runs a scenario in a `sandbox`, where `experiment` plays and measures it. Tests start from `network.Network`,
which joins the switches of `ovs`, the links of `wires` and each `host`, and sends `traffic`. `controller` talks to
ONOS. `testbed` has links and hosts without switches, for the tunnel.

Mininet's `fixLimits`, `iperf` and cleanup are not used: they change the whole machine, or kill processes by name.
"""
