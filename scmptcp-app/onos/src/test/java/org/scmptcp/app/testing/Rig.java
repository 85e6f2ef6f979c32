package org.scmptcp.app.testing;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.mockito.Mockito.mock;

import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.function.Executable;
import org.onosproject.net.device.DeviceService;
import org.scmptcp.api.ScmptcpException;
import org.scmptcp.api.SubflowInfo;
import org.scmptcp.app.runtime.EngineLoop;
import org.scmptcp.app.runtime.FaultLog;
import org.scmptcp.app.runtime.Lifetime;
import org.scmptcp.app.service.EngineAccess;
import org.scmptcp.app.store.ConfigFile;
import org.scmptcp.engine.Engine;
import org.scmptcp.engine.decision.Dataplane;
import org.scmptcp.engine.decision.Rule;
import org.scmptcp.engine.store.Connection;
import org.scmptcp.engine.store.ConnectionStore;
import org.scmptcp.engine.store.Ends;
import org.scmptcp.engine.store.MemoryConnectionStore;
import org.scmptcp.engine.store.Subflow;
import org.scmptcp.engine.topology.Link;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.topology.Route;
import org.scmptcp.engine.topology.Topology;
import org.scmptcp.engine.wire.Address;
import org.scmptcp.engine.wire.Frame;
import org.scmptcp.engine.wire.Key;
import org.scmptcp.engine.wire.Tuple;
import org.scmptcp.engine.wire.Version;

/** A real engine on its thread, with two switches that one link joins, and no dataplane. */
public final class Rig implements AutoCloseable {
    public static final Link LINK = Link.of(Port.of("of:1", 1), Port.of("of:2", 1));
    public static final Route ROUTE = Route.of(Port.of("of:1", 9), List.of(LINK), Port.of("of:2", 9));
    public static final Topology TOPOLOGY = new Topology.Builder().addLink(LINK, 5).addLink(LINK.reversed(), 5)
            .addHostPort(ROUTE.source()).addHostPort(ROUTE.target()).build();
    public static final ConfigFile.Guard UNGUARDED = (path, byOperator, change) -> change.make();

    public final ConnectionStore store = new MemoryConnectionStore();
    public final EngineLoop loop = Loops.of(new Engine("node", store));
    public final EngineAccess access = new EngineAccess(loop, mock(DeviceService.class));

    public Rig() {
        loop.start(mock(Dataplane.class));
        loop.call((engine, nowMs) -> engine.topologyChanged(nowMs, TOPOLOGY));
    }

    public static Lifetime lifetime() {
        return new Lifetime(new FaultLog());
    }

    public static ConfigFile file(Path path) {
        return new ConfigFile(path, UNGUARDED);
    }

    public static Ends ends(int client, int srcPort) {
        Address src = Address.of(new byte[] {10, 1, (byte) (client >> 8), (byte) client});
        return Ends.of(Tuple.of(Frame.UNTAGGED, src, srcPort, Address.parse("10.2.0.1"), 80), 1, 2);
    }

    public static Connection connection(int number, Subflow... subflows) {
        return Connection.builder().id(String.format("%016x", number)).owner("node").version(Version.V1)
                .serverKey(Optional.of(new Key(0x5ec2e7000000L + number))).subflows(List.of(subflows)).build();
    }

    public static Subflow subflow(Ends ends, SubflowInfo.State state, Route route) {
        return Subflow.of(ends, false, Optional.empty(), state, route);
    }

    /** For a flow between two hosts of one switch. */
    public static Rule entry(String switchId, Tuple tuple) {
        return Rule.builder().role(Rule.Role.ENTRY).priority(Rule.HIGH).tuple(tuple).srcMac(1).dstMac(2)
                .inPort(Port.of(switchId, 1)).outPort(Port.of(switchId, 2)).build();
    }

    public static void assertRefused(ScmptcpException.Kind kind, String field, Executable call) {
        ScmptcpException refusal = assertThrows(ScmptcpException.class, call);
        assertEquals(List.of(kind, field), List.of(refusal.kind(), refusal.field()), refusal.getMessage());
    }

    @Override
    public void close() {
        loop.stop();
    }
}
