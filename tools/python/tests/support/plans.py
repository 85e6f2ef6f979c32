"""Contact plans for a lab's network. Their times are seconds from now."""

import time
from datetime import UTC, datetime

CONFIG = "network/configuration/apps/org.scmptcp.app/contactPlan"


class Plans:
    def __init__(self, network):
        self.network = network
        self.now_s = int(time.time())

    def time(self, after_s):
        return datetime.fromtimestamp(self.now_s + after_s, UTC).isoformat().replace("+00:00", "Z")

    def ms(self, after_s):
        return (self.now_s + after_s) * 1000

    def link(self, a, b, from_s, to_s):
        ids = [self.network.fabric.device_id(name) for name in (a, b)]
        links = self.network.controller.onos.rest("GET", "links")["links"]
        [link] = [each for each in links if [each["src"]["device"], each["dst"]["device"]] == ids]
        ends = {key: "{device}/{port}".format(**link[end]) for key, end in (("a", "src"), ("b", "dst"))}
        return ends | {"from": self.time(from_s), "to": self.time(to_s)}

    def access(self, mac, at, terminal, from_s, to_s):
        ends = {"switch": self.network.fabric.device_id(at), "host": mac.upper(), "terminal": terminal}
        return ends | {"from": self.time(from_s), "to": self.time(to_s)}

    def plan(self, *contacts, start_s=-60, end_s=7200, sites=(), orbits=()):
        span = {"format": 1, "start": self.time(start_s), "end": self.time(end_s)}
        return span | {"contacts": list(contacts), "sites": list(sites), "orbits": list(orbits)}


def warnings(api, about="plan"):
    """Those whose kinds begin with a word, by kind."""
    return {each["kind"]: each["problem"] for each in api.get("/status")["problems"] if each["kind"].startswith(about)}
