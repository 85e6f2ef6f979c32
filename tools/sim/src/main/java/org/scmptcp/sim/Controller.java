package org.scmptcp.sim;

import java.util.List;
import java.util.Optional;
import java.util.Random;
import org.scmptcp.api.LinkInfo;
import org.scmptcp.engine.Engine;
import org.scmptcp.engine.core.Counter;
import org.scmptcp.engine.decision.Dataplane;
import org.scmptcp.engine.decision.Decision;
import org.scmptcp.engine.decision.Hold;
import org.scmptcp.engine.decision.Packet;
import org.scmptcp.engine.decision.PlainRule;
import org.scmptcp.engine.decision.Rule;
import org.scmptcp.engine.decision.SwitchSetup;
import org.scmptcp.engine.load.PortReading;
import org.scmptcp.engine.load.RateMeter;
import org.scmptcp.engine.settings.Settings;
import org.scmptcp.engine.store.ConnectionStore;
import org.scmptcp.engine.store.MemoryConnectionStore;
import org.scmptcp.engine.topology.HostKey;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.topology.Topology;
import org.scmptcp.sim.Stopwatch.Cause;

/** The engine, with the delays that ONOS and the control channel put between it and the switches. */
final class Controller implements Dataplane {
    /** What ONOS adds, beyond the control channel, to a message from or to a switch, and to a change of rules. */
    private static final double MESSAGE_MS = 1;
    private static final double RULES_MS = 10;
    /** Longer than the engine keeps new host ports on probation. */
    private static final int PROBATION_MS = 10_000;
    private static final int PACKET_BYTES = 1500;

    final ConnectionStore store = new MemoryConnectionStore();
    final Engine engine = new Engine("simulator", store);
    final Frames frames;
    /** Null unless the engine's calls are to be timed. */
    Stopwatch watch;
    /** The most rule sets that have awaited their installation at once. */
    int mostPending;

    private final Timeline time;
    private final Network network;
    private final Tables tables;
    private final Traffic traffic;
    private final long messageUs;
    private final long rulesUs;
    private Cause handling;
    private int pending;
    private long actions;
    private Long lastActionUs;

    Controller(Timeline time, Network network, Tables tables, Traffic traffic, double controlDelayMs) {
        this.time = time;
        this.network = network;
        this.tables = tables;
        this.traffic = traffic;
        messageUs = Timeline.ms(controlDelayMs + MESSAGE_MS);
        rulesUs = Timeline.ms(controlDelayMs + RULES_MS);
        frames = new Frames(time, network, tables, this::packetIn);
    }

    void packetIn(Packet packet) {
        report(Cause.PACKET, nowMs -> engine.packet(nowMs, packet));
    }

    /** How long before the traffic the controller must start, to have its rules in and each link measured. */
    static long warmUpUs(Job job) {
        return Timeline.ms(PROBATION_MS + 2 * (job.pollMs + job.scenario.controlDelayMs + RULES_MS));
    }

    void start(Settings settings, int pollMs, Random random) {
        tell(nowMs -> engine.settingsChanged(nowMs, settings));
        tell(nowMs -> engine.topologyChanged(nowMs, network.topology()));
        network.nics.stream().filter(nic -> nic.usable).forEach(nic -> tell(seen(nic)));
        time.every(0, Timeline.ms(Engine.TICK_MS), () -> tell(Cause.TICK, engine::tick));
        for (Switch each : network.switches) {
            time.every(Timeline.ms(random.nextInt(pollMs)), Timeline.ms(pollMs), () -> pollPorts(each));
            time.every(Timeline.ms(random.nextInt(pollMs)), Timeline.ms(pollMs), () -> pollRules(each));
        }
    }

    void linksChanged() {
        Topology topology = network.topology();
        report(nowMs -> engine.topologyChanged(nowMs, topology));
    }

    /** An antenna has carrier, and announces itself. */
    void hostCame(Nic nic) {
        Event seen = seen(nic);
        int contact = nic.contactsEnded;
        time.after(Timeline.ms(nic.simPort.in.delayMs), () -> {
            if (nic.contactsEnded == contact) {
                report(seen);
            }
        });
    }

    void hostWent(Nic nic) {
        report(nowMs -> engine.hostGone(nowMs, nic.hostKey()));
    }

    private Event seen(Nic nic) {
        Port port = nic.simPort.port;
        return nowMs -> engine.hostSeen(nowMs, nic.hostKey(), port);
    }

    /** How long an antenna that has got carrier takes to resolve its peers: its port is on probation. */
    long resolutionUs(SimPort simPort) {
        return Timeline.ms(4 * simPort.in.delayMs) + 3 * messageUs + rulesUs;
    }

    /** The moves and the commands in mid-connection so far. */
    long actions() {
        return actions;
    }

    Optional<Long> lastActionUs() {
        return Optional.ofNullable(lastActionUs);
    }

    /** Gives the engine an event at once, and carries out its decisions. */
    void tell(Event event) {
        tell(Cause.NETWORK, event);
    }

    private void tell(Cause cause, Event event) {
        handling = cause;
        (watch == null ? event.handle(time.clockMs()) : watch.time(cause, () -> event.handle(time.clockMs())))
                .forEach(decision -> decision.applyTo(this));
        long counted = engine.counted(Counter.MOVED) + engine.counted(Counter.TOLD_TO_OPEN)
                + engine.counted(Counter.TOLD_TO_CLOSE);
        if (counted > actions) {
            actions = counted;
            lastActionUs = time.nowUs();
        }
    }

    /** Gives the engine an event that has yet to come from a switch. */
    private void report(Event event) {
        report(Cause.NETWORK, event);
    }

    private void report(Cause cause, Event event) {
        time.after(messageUs, () -> tell(cause, event));
    }

    /** OpenFlow's statistics have no time of their own, so a reading passes for as young as its arrival. */
    private void pollPorts(Switch polled) {
        for (SimPort simPort : polled.simPorts) {
            if (simPort.out.resting) {
                continue;
            }
            long received = (long) simPort.in.sent.bytes();
            long sent = (long) simPort.out.sent.bytes();
            long dropped = (long) simPort.out.dropped.bytes();
            report(Cause.COUNTER, nowMs -> engine.portCounters(nowMs, PortReading.of(LinkInfo.Source.OPENFLOW,
                    simPort.port, nowMs, received, sent, sent / PACKET_BYTES, dropped / PACKET_BYTES)));
        }
    }

    private void pollRules(Switch polled) {
        for (Tables.Entry entry : tables.ingressRules(polled)) {
            long bytes = (long) entry.matched.bytes();
            report(Cause.COUNTER,
                    nowMs -> engine.ruleCounter(nowMs, entry.ruleSetId, entry.rule, bytes, RateMeter.NO_CLOCK));
        }
    }

    @Override
    public void send(Port port, byte[] frame) {
        time.after(messageUs, () -> frames.fromController(network.simPort(port), frame));
    }

    @Override
    public void install(long ruleSetId, List<Rule> rules) {
        Cause cause = handling;
        mostPending = Math.max(mostPending, ++pending);
        time.after(rulesUs, () -> {
            pending--;
            traffic.rulesChanged(tables.install(ruleSetId, rules));
            report(cause, nowMs -> engine.rulesInstalled(nowMs, ruleSetId));
        });
    }

    @Override
    public void remove(long ruleSetId) {
        Cause cause = handling;
        time.after(rulesUs, () -> {
            traffic.rulesChanged(tables.remove(ruleSetId));
            report(cause, nowMs -> engine.rulesRemoved(nowMs, ruleSetId));
        });
    }

    @Override
    public void setPlainRules(HostKey host, List<PlainRule> rules) {
        time.after(rulesUs, () -> {
            tables.setPlainRules(host.mac(), rules);
            traffic.looseWaysChanged();
        });
    }

    @Override
    public void setUp(SwitchSetup setup) {
        time.after(rulesUs, () -> {
            setUp(network.withId(setup.switchId()), setup);
            report(nowMs -> engine.switchSetUp(nowMs, setup));
        });
    }

    @Override
    public void tearDown(String switchId) {
        time.after(rulesUs, () -> setUp(network.withId(switchId), null));
    }

    private void setUp(Switch owner, SwitchSetup setup) {
        if (!owner.hasAlphabetOf(setup)) {
            traffic.networkChanged();
        } else {
            traffic.looseWaysChanged();
        }
        tables.setUp(owner, setup);
    }

    @Override
    public void hold(Hold hold) {
        time.after(rulesUs, () -> tables.hold(hold));
    }

    @Override
    public void callRoll(String switchId) {
        Switch edge = network.withId(switchId);
        time.after(rulesUs, () -> {
            edge.rollCalls++;
            traffic.rollCalled(edge);
            time.after(Timeline.seconds(SwitchSetup.ROLL_CALL_S), () -> {
                edge.rollCalls--;
                traffic.rollCalled(edge);
            });
        });
    }

    /** One call of the engine. */
    @FunctionalInterface
    interface Event {
        List<Decision> handle(long nowMs);
    }
}
