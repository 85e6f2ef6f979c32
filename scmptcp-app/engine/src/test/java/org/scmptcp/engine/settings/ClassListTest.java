package org.scmptcp.engine.settings;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.scmptcp.api.TrafficMatch.ANY;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.scmptcp.api.TrafficClass;
import org.scmptcp.api.TrafficMatch;
import org.scmptcp.engine.wire.Address;
import org.scmptcp.engine.wire.Frame;
import org.scmptcp.engine.wire.Tuple;

class ClassListTest {
    private static final ClassList CLASSES = new ClassList(List.of(
            named("calls", ANY.withProtocols("udp").withDscp("EF, 34")),
            named("backup", ANY.withPrefixes("10.2.0.0/15", "2001:db8::/32").withPorts("873,5000-5100")),
            named("low", ANY.withPorts("0-22")),
            named("pings", ANY.withProtocols("icmp")),
            named("marked", ANY.withDscp("46"))));

    private static TrafficClass named(String name, TrafficMatch match) {
        return TrafficClass.builder(name).match(match).lowDelay(true).build();
    }

    @ParameterizedTest
    @CsvSource({"17, 10.2.0.1, 873, 46, calls", "17, 10.9.0.1, 80, 34, calls", "6, 10.9.0.1, 80, 46, marked",
        "6, 10.3.255.255, 5100, 46, backup", "17, 10.2.0.0, 5000, 0, backup", "6, 2001:db8::1, 873, 0, backup",
        "6, 10.4.0.0, 873, 0, default", "6, 10.2.0.1, 5101, 0, default", "6, 10.2.0.1, 4999, 0, default",
        "6, a02::, 873, 0, default", "6, 10.9.0.1, 22, 0, low", "1, 10.2.0.1, 0, 46, pings", "58, ::1, 0, 0, pings",
        "47, 10.9.0.1, 0, 46, default"})
    void firstClassWinsWhoseEveryListIsMetAtEitherEnd(int protocol, String address, int port, int dscp, String name) {
        Address one = Address.parse(address);
        Tuple tuple =
                Tuple.of(protocol, Frame.UNTAGGED, one, port, Address.parse(one.isIpv6() ? "::2" : "1.1.1.1"), 40_000);
        assertEquals(List.of(name, name),
                List.of(CLASSES.of(tuple, dscp).name(), CLASSES.of(tuple.reversed(), dscp).name()));
    }

    @Test
    void pingsAreWantedOnlyIfSomeClassCouldMatchThem() {
        assertTrue(CLASSES.mayWantLowDelayForPings());
        assertFalse(new ClassList(CLASSES.all().subList(0, 3)).mayWantLowDelayForPings());
        assertFalse(new ClassList(List.of(TrafficClass.builder("all").weight(2).build())).mayWantLowDelayForPings());
    }
}
