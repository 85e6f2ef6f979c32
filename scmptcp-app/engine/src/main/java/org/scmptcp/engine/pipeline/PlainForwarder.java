package org.scmptcp.engine.pipeline;

import com.google.common.hash.Hashing;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.scmptcp.engine.core.Counter;
import org.scmptcp.engine.core.Environment;
import org.scmptcp.engine.decision.PlainRule;
import org.scmptcp.engine.decision.SwitchSetup;
import org.scmptcp.engine.label.Label;
import org.scmptcp.engine.network.Network;
import org.scmptcp.engine.network.PlanSchedule;
import org.scmptcp.engine.topology.HostKey;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.topology.PortVlans;
import org.scmptcp.engine.topology.Topology;
import org.scmptcp.engine.util.BoundedTable;
import org.scmptcp.engine.wire.Frame;
import org.scmptcp.engine.wire.Neighbours;

/**
 * Does for a frame what its switch has left undone. It sends only from that switch, whose filters the frame has passed,
 * so that those of the others apply too.
 */
public final class PlainForwarder {
    private static final int MAX_REMEMBERED = 16_384;
    /** Longer than a flood takes to come back by an undiscovered link, and shorter than ARP takes to repeat itself. */
    static final long ECHO_MS = 900;

    private final Environment env;
    private final PlanSchedule schedule;
    private final Network network;
    private final HostIds hostIds;
    private final SwitchSetups setups;
    private final PlainRules plainRules;
    private final BoundedTable<Map.Entry<String, Long>, Boolean> flooded;

    public PlainForwarder(Environment env, PlanSchedule schedule, Network network, HostIds hostIds,
            SwitchSetups setups, PlainRules plainRules) {
        this.env = env;
        this.schedule = schedule;
        this.network = network;
        this.hostIds = hostIds;
        this.setups = setups;
        this.plainRules = plainRules;
        flooded = env.table(MAX_REMEMBERED);
    }

    /** Sends some bytes in a frame's place, one hop along its plain route, or as a flood if it has none. */
    public void forward(Port inPort, Frame frame, byte[] bytes) {
        Optional<Port> target = frame.isToGroup() ? Optional.empty() : network.destination(frame);
        if (target.isPresent()) {
            forward(inPort, target.get(), frame.with(bytes));
        } else {
            setups.confirmed(inPort.switchId()).filter(setup -> !setup.blockedPorts().contains(inPort))
                    .ifPresentOrElse(setup -> flood(setup, inPort, frame.with(bytes), true),
                            () -> env.count(Counter.NO_ROUTE));
        }
    }

    /** Sends a frame one hop along the plain route. Its label, or the plain rules, take it from there. */
    public void forward(Port inPort, Port target, Frame frame) {
        ruleFor(inPort, target, frame)
                .ifPresentOrElse(rule -> apply(rule, inPort, frame), () -> env.count(Counter.NO_ROUTE));
    }

    private Optional<PlainRule> ruleFor(Port inPort, Port target, Frame frame) {
        return network.topology().indexOf(target) < 0 ? Optional.empty()
                : plainRules.tree(HostKey.of(frame.dstMac(), frame.vlan()), target).ruleAt(inPort.switchId());
    }

    private void apply(PlainRule rule, Port inPort, Frame frame) {
        if (!rule.outPort().equals(inPort)) {
            env.send(rule.outPort(), rule.label().map(label -> label.onto(frame)).orElse(frame.bytes()));
        }
    }

    /** Forwards what another application's rule has sent to the controller, and nobody has taken. */
    public void standIn(Port inPort, Frame frame) {
        bypassed(frame);
        Optional<Label> label = network.labelOf(Optional.of(inPort), frame);
        // Until its filter is known, such a rule meets labelled frames.
        (label.isEmpty() ? Optional.of(frame) : hostIds.macOf(label.get())
                .map(mac -> frame.readdressed(mac, frame.srcMac(), label.get().vlan())))
                .filter(own -> admits(inPort, own)).ifPresent(own -> forward(inPort, own, own.bytes()));
    }

    /** Address resolution comes by another application's rule only from a switch that has no setup to keep. */
    public void bypassed(Frame frame) {
        if (Neighbours.isResolution(frame)) {
            setups.release();
        }
    }

    /** Floods from a port on probation, or to those. The first may be in a switch that has no plain rules yet. */
    public void completeFlood(Port inPort, Frame frame) {
        setups.confirmed(inPort.switchId()).filter(setup -> !setup.blockedPorts().contains(inPort)).ifPresent(setup -> {
            boolean untouched = !setup.hostPorts().contains(inPort) && !setup.treePorts().contains(inPort);
            network.destination(frame).filter(target -> untouched && network.isSendersPort(inPort, frame)
                    && !plainRules.isNew(HostKey.of(frame.dstMac(), frame.vlan()))
                    && admits(inPort, frame))
                    // The relays that a longer way needs may be missing, as this switch's own rule is.
                    .flatMap(target -> ruleFor(inPort, target, frame)).filter(rule -> rule.turn() <= 1)
                    .ifPresentOrElse(rule -> apply(rule, inPort, frame), () -> flood(setup, inPort, frame, untouched));
        });
    }

    private void flood(SwitchSetup setup, Port inPort, Frame frame, boolean everywhere) {
        Optional<Integer> vlan = vlansOf(inPort).map(vlans -> vlans.admit(frame.vlan()))
                .orElse(Optional.of(frame.vlan()));
        if (vlan.isEmpty() || frame.isLinkLocal() || Label.isLike(frame.dstMac(), vlan.get())
                || schedule.isLinkPort(inPort) && !setup.treePorts().contains(inPort)) {
            return;
        }
        byte[] tagged = frame.inVlan(vlan.get());
        Map.Entry<String, Long> print = Map.entry(setup.switchId(), Hashing.sipHash24().hashBytes(tagged).asLong());
        if (flooded.ageMs(print) < ECHO_MS) {
            env.count(Counter.FLOOD_ECHO);
            return;
        }
        flooded.put(print, true);
        for (Port port : setups.onProbation(setup)) {
            Optional<PortVlans> vlans = vlansOf(port);
            if (vlans.isEmpty() || vlans.get().tagged().contains(vlan.get())) {
                send(List.of(port), inPort, tagged);
            } else if (vlans.get().untagged().equals(vlan)) {
                send(List.of(port), inPort, frame.inVlan(Frame.UNTAGGED));
            }
        }
        if (everywhere) {
            send(setup.taggedPorts(vlan.get()), inPort, tagged);
            send(setup.untaggedPorts(vlan.get()), inPort, frame.inVlan(Frame.UNTAGGED));
        }
    }

    private boolean admits(Port inPort, Frame frame) {
        return vlansOf(inPort).map(vlans -> vlans.admit(frame.vlan()).isPresent()).orElse(true);
    }

    private Optional<PortVlans> vlansOf(Port port) {
        Topology topology = network.topology();
        return Optional.ofNullable(topology.vlans().get(port)).filter(any -> topology.hostPorts().contains(port));
    }

    private void send(List<Port> ports, Port except, byte[] frame) {
        ports.stream().filter(port -> !port.equals(except)).forEach(port -> env.send(port, frame));
    }
}
