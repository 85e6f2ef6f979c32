package org.scmptcp.engine;

import static java.util.stream.Collectors.toList;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.scmptcp.engine.fake.Fabric;
import org.scmptcp.engine.fake.Graphs;
import org.scmptcp.engine.fake.LaggingStore;
import org.scmptcp.engine.fake.Nic;
import org.scmptcp.engine.fake.Talk;
import org.scmptcp.engine.store.Subflow;
import org.scmptcp.engine.wire.PathControl;
import org.scmptcp.engine.wire.Version;

/** Two engines over one store that lags. The client's switch and the server's have different masters. */
class ClusterTest {
    @Test
    void subflowsThatLandOnDifferentNodesMakeOneConnection() {
        int joinsAheadOfTheirRecord = 0;
        for (int seed = 0; seed < 20; seed++) {
            Fabric fabric = new Fabric(Graphs.lattice(4, 4), 2);
            fabric.installMs = rules -> 1;
            Nic client = fabric.host(6, "10.0.0.1", 100e6);
            Nic server = fabric.host(7, "10.0.0.2", 100e6);
            Talk talk = new Talk(fabric, Version.V1, 2, seed);
            Talk.Leg first = talk.first(client, server).open();
            assertTrue(fabric.stores.stream().anyMatch(store -> store.all().isEmpty()), "the record has not spread");
            long beforeMs = fabric.time.nowMs();
            List<Talk.Leg> legs = List.of(first, talk.join(client, server).open(),
                    talk.join(server, client, talk.clientKey).open());
            joinsAheadOfTheirRecord += fabric.time.nowMs() - beforeMs > 80 ? 1 : 0;
            fabric.time.run(LaggingStore.LAG_MS);

            assertEquals(Optional.of(PathControl.open(1, 1)), first.control);
            assertEquals(List.copyOf(fabric.stores.get(1).all()), fabric.connections());
            assertEquals(legs.stream().map(leg -> leg.ends).collect(toList()),
                    fabric.connection().subflows().stream().map(Subflow::ends).collect(toList()));
            assertEquals(3, fabric.engines.get(Integer.parseInt(fabric.connection().owner())).flowCount());
            legs.forEach(Talk.Leg::assertPinned);

            fabric.time.run(100_000);
            legs.forEach(Talk.Leg::path);
            assertEquals(3, fabric.counted(Counter.RESUMED));
            assertEquals(0, fabric.counted(Counter.PLAIN_FLOWS));
            fabric.time.run(700_000);
            fabric.assertNothingRemains();
        }
        assertTrue(joinsAheadOfTheirRecord > 0, "no join had to wait");
    }
}
