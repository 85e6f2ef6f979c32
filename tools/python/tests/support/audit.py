"""Questions about the audit trail. One ONOS serves many tests, so its trail holds earlier tests' entries too."""


def trail(onos, kinds="", since_ms=0):
    return [each for each in onos.ask("GET", f"audit?kind={kinds}&limit=3000")["entries"] if each["timeMs"] >= since_ms]


def orders(onos, since_ms=0):
    found = trail(onos, "action,refusal", since_ms)
    return [(each["kind"], each["user"], each["frontEnd"], each["name"]) for each in found]


def order_events(onos):
    """The events that tell of an operator's doing."""
    kinds = "pinned,drainBegan,drainFinished,planChanged,classesChanged,settingsChanged"
    return onos.ask("GET", f"events?kind={kinds}")["events"]
