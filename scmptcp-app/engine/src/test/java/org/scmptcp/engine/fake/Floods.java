package org.scmptcp.engine.fake;

import static java.util.stream.Collectors.toList;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;

import com.google.common.collect.Maps;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.scmptcp.engine.decision.SwitchSetup;
import org.scmptcp.engine.topology.Port;

/** Follows floods through the switches' setups, so it finds a loop even if no frame happens to meet it. */
public final class Floods {
    private Floods() {
    }

    /** Checks that the cables which a flood can cross form no ring, whoever may send it. */
    public static void assertNoLoop(Fabric fabric) {
        Map<String, String> leaders = new HashMap<>();
        fabric.cables.forEach((near, far) -> {
            if (near.compareTo(far) < 0 && fabric.farEnd(near) != null && isOpen(fabric, near) && isOpen(fabric, far)) {
                String one = leader(leaders, near.switchId());
                String other = leader(leaders, far.switchId());
                assertNotEquals(one, other, () -> "floods loop over " + near + ", with these ports open: "
                        + fabric.cables.keySet().stream().filter(port -> isOpen(fabric, port)).sorted()
                                .collect(toList()));
                leaders.put(one, other);
            }
        });
    }

    /** Sends a broadcast, and checks that it reaches the given interfaces once, each with its tag, and no others. */
    public static void assertReaches(Fabric fabric, Nic from, Collection<Nic> expected) {
        assertReaches(fabric, from, Maps.toMap(expected, nic -> nic.vlan));
    }

    /** The same, given the tag with which it must reach each. */
    public static void assertReaches(Fabric fabric, Nic from, Map<Nic, Integer> expected) {
        byte[] frame = fabric.broadcast(from);
        fabric.time.run(50);
        for (Nic nic : fabric.nics.values()) {
            List<Integer> tags = nic.received.stream()
                    .filter(got -> Arrays.equals(Frames.retag(got, from.vlan), frame)).map(Frames::tag)
                    .collect(toList());
            assertEquals(nic != from && expected.containsKey(nic) ? List.of(expected.get(nic)) : List.of(), tags,
                    () -> "the tags with which a flood from " + from.port + " reached " + nic.port);
        }
    }

    private static boolean isOpen(Fabric fabric, Port port) {
        SwitchSetup setup = fabric.tables.setup(port.switchId());
        return setup != null && (setup.treePorts().contains(port) || setup.hostPorts().contains(port));
    }

    private static String leader(Map<String, String> leaders, String switchId) {
        return leaders.containsKey(switchId) ? leader(leaders, leaders.get(switchId)) : switchId;
    }
}
