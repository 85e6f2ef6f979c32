package org.scmptcp.app.recovery;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.never;
import static org.mockito.Mockito.times;
import static org.mockito.Mockito.verify;
import static org.mockito.Mockito.when;

import com.google.common.collect.Maps;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.mockito.ArgumentMatchers;
import org.onlab.packet.IpAddress;
import org.onlab.packet.MacAddress;
import org.onlab.packet.VlanId;
import org.onosproject.cfg.ComponentConfigService;
import org.onosproject.cfg.ConfigProperty;
import org.onosproject.net.DefaultHost;
import org.onosproject.net.Host;
import org.onosproject.net.HostId;
import org.onosproject.net.HostLocation;
import org.onosproject.net.host.HostService;
import org.onosproject.net.provider.ProviderId;
import org.scmptcp.api.SubflowInfo;
import org.scmptcp.app.install.OnosDataplane;
import org.scmptcp.app.install.StandingRules;
import org.scmptcp.app.label.LabelRecords;
import org.scmptcp.app.runtime.EngineLoop;
import org.scmptcp.app.runtime.FaultLog;
import org.scmptcp.app.runtime.Translation;
import org.scmptcp.app.store.RecordFile;
import org.scmptcp.app.testing.Loops;
import org.scmptcp.app.testing.Rig;
import org.scmptcp.engine.Engine;
import org.scmptcp.engine.decision.Dataplane;
import org.scmptcp.engine.decision.PlainRule;
import org.scmptcp.engine.label.Label;
import org.scmptcp.engine.settings.Settings;
import org.scmptcp.engine.store.Connection;
import org.scmptcp.engine.store.ConnectionStore;
import org.scmptcp.engine.topology.HostKey;
import org.scmptcp.engine.topology.Topology;
import org.scmptcp.engine.wire.Frame;

class TakeoverTest {
    private static final Host HOST = new DefaultHost(ProviderId.NONE, HostId.hostId("02:00:00:00:00:01/None"),
            MacAddress.valueOf("02:00:00:00:00:01"), VlanId.NONE,
            new HostLocation(Translation.point(Rig.ROUTE.source()), 0), Set.of(IpAddress.valueOf("fd00::1")));
    private static final Connection CONNECTION =
            Rig.connection(1, Rig.subflow(Rig.ends(1, 1), SubflowInfo.State.ACTIVE, Rig.ROUTE));

    private final Engine engine = mock(Engine.class);
    private final HostService hosts = mock(HostService.class);
    private final ComponentConfigService configs = mock(ComponentConfigService.class);
    private RecordFile records;
    private ConnectionRecords connections;
    private HostRecords hostRecords;
    private RuleShield shield;

    @BeforeEach
    void leaveRecords(@TempDir Path folder) {
        records = new RecordFile(folder.resolve("records"), new FaultLog());
        when(engine.settings()).thenReturn(Settings.DEFAULTS);
        when(engine.topology()).thenReturn(Rig.TOPOLOGY);
        when(hosts.getHosts()).thenReturn(List.of(HOST)).thenReturn(List.of());
        when(hosts.getHost(HOST.id())).thenReturn(HOST).thenReturn(null);
        new HostRecords(records, hosts, Loops.immediate(engine)).start(Rig.lifetime());
        ConnectionStore store = new ConnectionRecords(records);
        store.put(CONNECTION);
        store.put(Rig.connection(2).toBuilder().serverKey(Optional.empty()).build());
        store.put(Rig.connection(3));
        store.remove(Rig.connection(3).id());
        allowed(null);
    }

    @AfterEach
    void close() {
        records.close();
    }

    /** Null stands for a setting that nobody has given. */
    private void allowed(String value) {
        ConfigProperty unset =
                ConfigProperty.defineProperty(RuleShield.PROPERTY, ConfigProperty.Type.BOOLEAN, "false", "");
        when(configs.getProperty(RuleShield.COMPONENT, RuleShield.PROPERTY))
                .thenReturn(value == null ? unset : ConfigProperty.setProperty(unset, value));
    }

    private void verifyUnset(int count) {
        verify(configs, times(count)).unsetProperty(RuleShield.COMPONENT, RuleShield.PROPERTY);
    }

    private Takeover start(boolean restarted) {
        EngineLoop loop = Loops.immediate(engine);
        connections = new ConnectionRecords(records);
        hostRecords = new HostRecords(records, hosts, loop);
        shield = new RuleShield(configs, records);
        Takeover takeover = new Takeover(connections, new LabelRecords(records), hostRecords, shield, loop);
        takeover.start(Rig.lifetime(), List.of(), restarted);
        return takeover;
    }

    private void verifySet(int count, String value) {
        verify(configs, times(count)).setProperty(RuleShield.COMPONENT, RuleShield.PROPERTY, value);
    }

    @Test
    void theEngineGetsTheAnsweredConnectionsAndTheHostsThatOnosForgot() {
        records.put("connection/later", new byte[] {99});
        start(false);

        verify(engine).recover(0, List.of(CONNECTION), List.of(), Map.of(), false);
        verify(engine).hostSeen(0, Translation.hostKey(HOST.id()), Rig.ROUTE.source());
        assertTrue(connections.warning().orElseThrow().text().contains("format 99"));
        assertTrue(records.all().containsKey("connection/later"));
        verifySet(0, RuleShield.OUR_TRUE);
    }

    @Test
    void theEngineGetsTheIdsThatDoNotFollowFromAnAddress() {
        Dataplane dataplane = new OnosDataplane(null, null, mock(StandingRules.class), new LabelRecords(records));
        List<HostKey> hostKeys = List.of(HostKey.of(0xfe00_0000_0001L, Frame.UNTAGGED), HostKey.of(1, 4094),
                HostKey.of(1, 7), HostKey.of(1, 8), HostKey.of(1, 9));
        List<Integer> ids = List.of(Label.MAX_HOST_ID, 1, Label.usualHostId(1), 0, 2);
        for (int i = 0; i < ids.size(); i++) {
            dataplane.setPlainRules(hostKeys.get(i), List.of(
                    PlainRule.of(PlainRule.Takes.UNLABELLED, ids.get(i), Optional.empty(), Rig.ROUTE.source(), 0)));
        }
        dataplane.setPlainRules(hostKeys.get(4), List.of());
        records.put("stationId/00:00:00:00:00:05/None", new byte[] {1, 0});
        records.put("stationId/00:00:00:00:00:06/None", new byte[] {1, 0, 0});
        start(false);

        verify(engine).recoverHostIds(0, Map.of(hostKeys.get(0), Label.MAX_HOST_ID, hostKeys.get(1), 1));
    }

    @Test
    void theShieldStandsUntilTheEngineHasRecoveredEvenAcrossACrash() {
        when(engine.isRecovering()).thenReturn(true);
        start(true).check(() -> 0);
        allowed(RuleShield.OUR_TRUE);
        Takeover second = start(true);
        second.check(() -> 0);
        verifySet(1, RuleShield.OUR_TRUE);
        verifyUnset(0);

        when(engine.isRecovering()).thenReturn(false);
        second.check(() -> 0);
        shield.lower();
        verifyUnset(1);
    }

    @Test
    void aSettingThatWasGivenIsGivenBack() {
        allowed("false");
        start(true);
        allowed(RuleShield.OUR_TRUE);
        shield.lower();
        verifySet(1, "false");
        verifyUnset(0);
    }

    @Test
    void whatTheOperatorSwitchesOnMeanwhileStaysOn() {
        start(true);
        allowed("true");
        Takeover afterACrash = start(true);
        afterACrash.check(() -> 0);
        verifySet(0, "false");
        verifyUnset(0);
        assertFalse(shield.isRaised() || records.all().containsKey("shield"));
    }

    @Test
    void aShieldThatTheFirstReleaseLeftUpIsLowered() {
        records.put("shield", new byte[] {1});
        allowed("true");
        start(true).check(() -> 0);
        verifyUnset(1);
    }

    @Test
    void theRecordOfAHostThatOnosKnowsShowsARestartToo() {
        new ConnectionRecords(records).recall().forEach(connection -> records.remove("connection/" + connection.id()));
        when(hosts.getHost(HOST.id())).thenReturn(HOST);
        start(true);

        verify(engine).recover(0, List.of(), List.of(), Map.of(), true);
        verifySet(1, RuleShield.OUR_TRUE);
    }

    @Test
    void theShieldStaysUntilTheNewStandingRulesAreIn() {
        Takeover takeover = start(true);
        takeover.check(() -> 1);
        assertTrue(shield.isRaised());
        takeover.check(() -> 0);
        assertFalse(shield.isRaised());
    }

    @Test
    void aHostThatOnosNeverSeesIsKeptWhileItsPortIsUp() {
        Takeover takeover = start(true);
        takeover.check(() -> 0);
        verify(engine, never()).hostGone(0, Translation.hostKey(HOST.id()));

        when(engine.topology()).thenReturn(Topology.EMPTY);
        takeover.check(() -> 0);
        verify(engine).hostGone(0, Translation.hostKey(HOST.id()));
        assertFalse(records.all().containsKey("host/" + HOST.id()));
    }

    @Test
    void madeUpHostsDoNotDisplaceTheFirst() {
        List<Host> forged = new ArrayList<>();
        for (long mac = 1; mac <= HostRecords.MAX_PER_PORT + 5; mac++) {
            MacAddress address = MacAddress.valueOf(mac);
            forged.add(new DefaultHost(
                    ProviderId.NONE, HostId.hostId(address), address, VlanId.NONE, HOST.location(), Set.of()));
        }
        Map<HostId, Host> byId = Maps.uniqueIndex(forged, Host::id);
        when(hosts.getHosts()).thenReturn(forged);
        when(hosts.getHost(ArgumentMatchers.any())).thenAnswer(call -> byId.get(call.<HostId>getArgument(0)));
        start(true);
        assertTrue(hostRecords.has(HOST.id()));
        assertFalse(hostRecords.has(forged.get(forged.size() - 1).id()));
        assertEquals(HostRecords.MAX_PER_PORT,
                records.all().keySet().stream().filter(k -> k.startsWith("host/")).count());
        assertTrue(records.all().containsKey("host/" + HOST.id()));
    }

    @Test
    void takingAConnectionInLeavesItsRecordAsItWas() {
        ConnectionRecords store = new ConnectionRecords(records);
        store.recall();
        Connection idle = CONNECTION.with(CONNECTION.subflows().get(0).with(SubflowInfo.State.IDLE));

        store.put(idle);
        assertEquals(List.of(CONNECTION), new ConnectionRecords(records).recall());
        store.put(idle);
        assertEquals(List.of(idle), new ConnectionRecords(records).recall());
    }

    @Test
    void anOperatorsOwnSettingStays() {
        allowed("true");
        start(true);
        shield.lower();
        verifyUnset(0);
    }
}
