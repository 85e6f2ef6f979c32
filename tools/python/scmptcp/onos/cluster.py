"""ONOS nodes on 127.0.0.1, 127.0.0.2 and so on, which share their stores."""

import secrets
from collections.abc import Mapping
from pathlib import Path
from typing import Self

from scmptcp.errors import BadInputError, LauncherError
from scmptcp.onos import storage
from scmptcp.onos.access import PUBLIC_PASSWORD, Access
from scmptcp.onos.instance import Onos
from scmptcp.waiting import wait_for

MAX_NODES = 5
_TIMEOUT_S = 120


def check_size(nodes: int) -> None:
    if not 1 <= nodes <= MAX_NODES:
        raise BadInputError(f"--nodes: expected a number from 1 to {MAX_NODES}, found {nodes}")


class Cluster:
    """The first node keeps its state where a lone `Onos` would. A cluster of one is such a node, with no storage."""

    def __init__(self, state_dir: Path, size: int) -> None:
        check_size(size)
        self.nodes = [
            Onos(state_dir / f"node-{number}" if number > 1 else state_dir, f"127.0.0.{number}")
            for number in range(1, size + 1)
        ]
        self.storage = storage.Storage(state_dir)

    @classmethod
    def last_started(cls, state_dir: Path) -> Self:
        """Whether or not it still runs."""
        return cls(state_dir, Onos(state_dir).cluster_size())

    @property
    def live(self) -> list[Onos]:
        return [node for node in self.nodes if node.running]

    @property
    def running(self) -> bool:
        """Whether any of its processes is."""
        return bool(self.live) or self.storage.running

    def node(self, node_id: str) -> Onos:
        return {node.address: node for node in self.nodes}[node_id]

    def start(self, oar: Path | None, *, keep_orders: bool = False, password: str = PUBLIC_PASSWORD) -> None:
        """Boots all with empty stores. Returns when each knows the others, and the application answers on each."""
        if len(self.nodes) == 1:
            self.nodes[0].start(oar, keep_orders=keep_orders, access=Access(password=password))
            return
        members = [{"id": node.address, "ip": node.address} for node in self.nodes]
        # The secret signs the probes that find links.
        shared = {"name": storage.CLUSTER_NAME, "clusterSecret": secrets.token_hex(16), "storage": [storage.MEMBER]}
        for node, member in zip(self.nodes, members, strict=True):
            described = {**shared, "controller": members, "node": member}
            node.prepare(keep_orders=keep_orders, access=Access(node.address, password), cluster=described)
        try:
            self._boot(oar)
        except BaseException:
            self.stop()
            raise

    def _boot(self, oar: Path | None) -> None:
        self.storage.launch()
        for node in self.nodes:
            node.launch()
        for node in self.nodes:
            with node.starting():
                node.await_ready(self._storage_fault)
        self.await_members()
        if oar:
            self.nodes[0].install(oar)
            for node in self.nodes:
                with node.starting():
                    node.await_application()
        for node in self.nodes:
            node.begin_polling()

    def _storage_fault(self) -> str | None:
        return None if self.storage.running else f"the cluster's storage ended; see {self.storage.log_path}"

    def stop(self) -> None:
        for node in self.nodes:
            node.stop()
        self.storage.stop()

    def await_members(self) -> None:
        """Waits until each running node takes exactly the running nodes to be ready."""
        live = self.live
        ids = {node.address for node in live}
        wait_for("the nodes to know each other", lambda: all(node.ready_nodes() == ids for node in live), _TIMEOUT_S)

    def masters(self) -> dict[str, str | None]:
        """The id of each connected switch's master, by device id."""
        node = self._any()
        devices = [device["id"] for device in node.rest("GET", "devices")["devices"] if device["available"]]
        return {device: _roles(node, device)[0] for device in devices}

    def set_master(self, device_id: str, node: Onos) -> None:
        self.set_masters({device_id: node})

    def set_masters(self, masters: Mapping[str, Onos]) -> None:
        """Waits for the switches to connect to all running nodes. Returns once those agree on the new masters."""
        live = self.live
        ids = {node.address for node in live}
        for device, master in masters.items():
            if master.address not in ids:
                raise LauncherError(f"node {master.address} cannot master {device}: it is not running")

        def settled() -> bool:
            done = True
            for device, master in masters.items():
                views = [_roles(node, device) for node in live]
                if not all(ids <= {first, *backups} for first, backups in views):
                    done = False
                elif any(first != master.address for first, _ in views):
                    master.rest("PUT", "mastership", {"deviceId": device, "nodeId": master.address, "role": "MASTER"})
                    done = False
            return done

        wait_for("the switches to have their masters", settled, _TIMEOUT_S, 0.25)

    def spread_masters(self, device_ids: list[str]) -> None:
        """Deals the switches to the running nodes in turn."""
        live = self.live
        self.set_masters({device: live[index % len(live)] for index, device in enumerate(device_ids)})

    def _any(self) -> Onos:
        if not (live := self.live):
            raise LauncherError("ONOS is not running")
        return live[0]


def _roles(node: Onos, device_id: str) -> tuple[str | None, list[str]]:
    """A switch's master and its backups."""
    roles = node.rest("GET", f"mastership/{device_id}/role")
    return roles.get("master"), roles.get("backups", [])
