package org.scmptcp.engine;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.scmptcp.engine.fake.Fabric;
import org.scmptcp.engine.fake.Frames;
import org.scmptcp.engine.fake.Graphs;
import org.scmptcp.engine.fake.Nic;
import org.scmptcp.engine.fake.Talk;
import org.scmptcp.engine.settings.Settings;
import org.scmptcp.engine.store.Ends;
import org.scmptcp.engine.wire.Address;
import org.scmptcp.engine.wire.Tuple;
import org.scmptcp.engine.wire.Version;

class OtherTrafficTest {
    private final Fabric fabric = new Fabric(Graphs.lattice(3, 3));
    private final Nic one = fabric.host(1, "10.0.0.1", 100e6);
    private final Nic two = fabric.host(9, "10.0.0.2", 100e6);
    private final Nic bystander = fabric.host(5, "10.0.0.3", 100e6);

    private List<Integer> deliveries() {
        fabric.time.run(500);
        return List.of(one.received.size(), two.received.size(), bystander.received.size());
    }

    @Test
    void broadcastReachesEachOtherHostOnce() {
        fabric.send(one, Frames.arp(one.mac, Frames.BROADCAST, 1, "10.0.0.1", "10.0.0.99"));
        assertEquals(List.of(0, 1, 1), deliveries());
    }

    @Test
    void questionGoesToTheKnownHolderAndToAllOnlyIfRepeated() {
        byte[] question = Frames.arp(one.mac, Frames.BROADCAST, 1, "10.0.0.1", "10.0.0.2");
        fabric.send(one, question);
        assertEquals(List.of(0, 1, 0), deliveries());

        fabric.send(one, question);
        fabric.send(two, Frames.arp(two.mac, one.mac, 2, "10.0.0.2", "10.0.0.1"));
        assertEquals(List.of(1, 2, 1), deliveries());
    }

    @Test
    void neighbourSolicitationGoesToTheKnownHolder() {
        Nic holder = fabric.host(3, "2001:db8::2", 100e6);
        Tuple toGroup = Tuple.of(-1, Address.parse("2001:db8::1"), 0, Address.parse("ff02::1:ff00:2"), 0);
        fabric.send(one, Frames.ip(Ends.of(toGroup, one.mac, 0x3333ff000002L), 58,
                Frames.concat(Frames.hex("8700000000000000"), holder.address.bytes())));

        assertEquals(List.of(0, 0, 0), deliveries());
        assertEquals(1, holder.received.size());
    }

    @Test
    void undiscoveredLinksCauseNoStorm() {
        fabric.links.clear();
        fabric.announce();
        fabric.send(one, Frames.arp(one.mac, Frames.BROADCAST, 1, "10.0.0.1", "10.0.0.99"));

        assertEquals(List.of(0, 1, 1), deliveries());
        assertEquals(24, fabric.counted(Counter.FLOOD_ECHO));
    }

    @Test
    void udpNeedsNoController() {
        fabric.carry(one, two, Frames.ip(one.to(two, 0, 0), 17, new byte[20]));

        assertEquals(5, two.lastPath().size());
        assertEquals(0, fabric.packetIns);
    }

    @ParameterizedTest
    @CsvSource({"10.0.0.2/31,5001,true", "10.0.0.2/31,80,false", "10.9.0.0/16 2001:db8::/32,'',false", "'',5001,true"})
    void scopeLimitsWhatIsIntercepted(String prefixes, String ports, boolean inside) {
        fabric.set(Settings.SCOPE_PREFIXES, prefixes);
        fabric.set(Settings.SCOPE_PORTS, ports);
        new Talk(fabric, Version.V1, 5, 1).first(one, two).open().path();

        assertEquals(inside ? 3 : 0, fabric.packetIns);
        assertEquals(inside ? 1 : 0, fabric.connections().size());
    }
}
