package org.scmptcp.engine.handshake;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;
import org.scmptcp.engine.fake.Fabric;
import org.scmptcp.engine.fake.Graphs;
import org.scmptcp.engine.fake.Nic;
import org.scmptcp.engine.fake.Talk;
import org.scmptcp.engine.store.Ends;
import org.scmptcp.engine.topology.Direction;
import org.scmptcp.engine.wire.Version;

class InstallDelayTest {
    private final Fabric fabric = new Fabric(Graphs.lattice(2, 2));
    private final Nic client = fabric.host(1, "10.0.0.1", 100e6);
    private final Nic neighbour = fabric.host(1, "10.0.0.2", 100e6);
    private final Nic server = fabric.host(4, "10.0.0.3", 100e6);
    private int opened;

    private Talk.Leg connect(Nic from) {
        Ends ends = from.to(server, 10_000 + ++opened, 80);
        return new Talk(fabric, Version.V1, 0, opened).first(from, server).between(ends).shake();
    }

    /** Each lasts too long for the usual wait. */
    private void makeRequests(int count) {
        for (int i = 0; i < count; i++) {
            Talk.Leg leg = connect(client);
            fabric.time.run(InstallDelay.USUAL_MS + 20);
            fabric.carry(client, server, leg.fin(Direction.FORWARD));
            fabric.carry(server, client, leg.fin(Direction.REVERSE));
        }
    }

    @Test
    void onlyAPortWhoseFlowsEndYoungMustShowThatTheNextLasts() {
        makeRequests(100);
        int installs = fabric.installs;
        makeRequests(20);
        assertEquals(installs, fabric.installs);

        Talk.Leg lasting = connect(client);
        Talk.Leg other = connect(neighbour);
        fabric.time.run(Fabric.STEER_MS);
        other.assertSteered();
        fabric.time.run(InstallDelay.LONG_MS);
        lasting.assertSteered();
    }

    @Test
    void thePortIsForgivenOnceItHasCalmedDown() {
        makeRequests(100);
        fabric.time.run(6000);
        Talk.Leg leg = connect(client);
        fabric.time.run(Fabric.STEER_MS);
        leg.assertSteered();
    }
}
