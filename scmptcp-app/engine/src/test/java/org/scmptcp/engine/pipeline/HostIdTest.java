package org.scmptcp.engine.pipeline;

import static java.util.stream.Collectors.toList;
import static org.junit.jupiter.api.Assertions.assertEquals;

import com.google.common.collect.Lists;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.scmptcp.engine.fake.Fabric;
import org.scmptcp.engine.fake.Graphs;
import org.scmptcp.engine.fake.Nic;
import org.scmptcp.engine.topology.HostKey;

/** So many hosts on one switch that the hashes of some addresses are equal. */
class HostIdTest {
    private final Fabric fabric = new Fabric(Graphs.line(2));
    private final Nic sender = fabric.host(1, "10.0.1.1", 1e8);
    private final List<Nic> hosts =
            IntStream.range(0, 200).mapToObj(i -> fabric.host(3, "10.0.0." + i, 1e8)).collect(toList());

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void noHostGetsAnothersFramesWhenALaterEngineMeetsThemInAnotherOrder(boolean restarted) {
        fabric.time.run(Fabric.PROBATION_MS);
        Lists.reverse(hosts).forEach(host -> fabric.attach(host, host.port, 1e8));
        fabric.plainMs = () -> 5;
        fabric.replaceEngine(List.of(), restarted);
        for (int round = 0; round < 30; round++) {
            hosts.forEach(host -> fabric.send(sender, sender.datagramTo(host)));
            fabric.time.run(1);
        }
        fabric.time.run(10);

        hosts.forEach(host -> assertEquals(30, host.received.size()));
    }

    @Test
    void idOfAHostThatStaysAwayIsForgotten() {
        HostKey gone = HostKey.of(0x0a0000000001L, 5);
        Map<HostKey, Integer> present = Map.copyOf(fabric.hostIds);
        fabric.hostIds.put(gone, 1);
        fabric.replaceEngine(List.of(), false);
        fabric.tickMs = HostIds.INHERITED_MS / 4;
        fabric.pollMs = fabric.tickMs;
        fabric.time.run(HostIds.INHERITED_MS / 2);
        assertEquals(1, fabric.hostIds.get(gone));

        fabric.time.run(HostIds.INHERITED_MS);
        assertEquals(present, fabric.hostIds);
    }
}
