package org.scmptcp.runtime.flow;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.when;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.onlab.packet.Ethernet;
import org.onlab.packet.IPv4;
import org.onlab.packet.IPv6;
import org.onlab.packet.IpAddress;
import org.onlab.packet.IpPrefix;
import org.onlab.packet.MacAddress;
import org.onlab.packet.TpPort;
import org.onlab.packet.VlanId;
import org.onosproject.core.DefaultApplicationId;
import org.onosproject.driver.extensions.NiciraExtensionSelectorInterpreter;
import org.onosproject.driver.extensions.NiciraExtensionTreatmentInterpreter;
import org.onosproject.driver.extensions.NiciraMatchCtMark;
import org.onosproject.driver.extensions.NiciraMatchCtState;
import org.onosproject.driver.extensions.NiciraResubmitTable;
import org.onosproject.net.DeviceId;
import org.onosproject.net.PortNumber;
import org.onosproject.net.driver.Behaviour;
import org.onosproject.net.driver.DefaultDriver;
import org.onosproject.net.driver.DriverService;
import org.onosproject.net.flow.DefaultFlowRule;
import org.onosproject.net.flow.DefaultTrafficSelector;
import org.onosproject.net.flow.DefaultTrafficTreatment;
import org.onosproject.net.flow.FlowEntry;
import org.onosproject.net.flow.FlowRule;
import org.onosproject.net.flow.FlowRuleOperation;
import org.onosproject.net.flow.TrafficSelector;
import org.onosproject.net.flow.TrafficTreatment;
import org.onosproject.net.meter.MeterId;
import org.onosproject.openflow.controller.ExtensionSelectorInterpreter;
import org.onosproject.openflow.controller.ExtensionTreatmentInterpreter;
import org.projectfloodlight.openflow.exceptions.OFParseError;
import org.projectfloodlight.openflow.protocol.OFFactories;
import org.projectfloodlight.openflow.protocol.OFFactory;
import org.projectfloodlight.openflow.protocol.OFFlowMod;
import org.projectfloodlight.openflow.protocol.OFVersion;
import org.projectfloodlight.openflow.types.U64;

class RulesTest {
    static final OFFactory OF13 = OFFactories.getFactory(OFVersion.OF_13);
    static final DeviceId DEVICE = DeviceId.deviceId("of:0000000000000001");
    private static final NiciraResubmitTable RESUBMIT = new NiciraResubmitTable(PortNumber.portNumber(1), (short) 3);

    private final Random random = new Random(1);
    private final Extensions nicira = extensions(Map.of(
            ExtensionSelectorInterpreter.class, NiciraExtensionSelectorInterpreter.class,
            ExtensionTreatmentInterpreter.class, NiciraExtensionTreatmentInterpreter.class));

    static FlowRule rule(TrafficSelector.Builder selector, TrafficTreatment.Builder treatment) {
        return DefaultFlowRule.builder().forDevice(DEVICE).fromApp(new DefaultApplicationId(7, "test"))
                .withPriority(40_000).makePermanent()
                .withSelector(selector.build()).withTreatment(treatment.build()).build();
    }

    @Test
    void randomRulesReadBackExactlyFromTheWire() throws OFParseError {
        for (int i = 0; i < 2_000; i++) {
            FlowRule rule = rule(randomSelector(), randomTreatment());
            ByteBuf wire = Unpooled.buffer();
            Rules.write(FlowRuleOperation.Type.ADD, rule, OF13, 1, nicira).writeTo(wire);
            OFFlowMod mod = (OFFlowMod) OF13.getReader().readFrom(wire);

            FlowEntry entry = Rules.read(OF13.buildFlowStatsEntry()
                    .setCookie(mod.getCookie()).setTableId(mod.getTableId()).setPriority(mod.getPriority())
                    .setMatch(mod.getMatch()).setInstructions(mod.getInstructions())
                    .setPacketCount(U64.of(3)).setByteCount(U64.of(1L << 40)).setDurationSec(9).build(), nicira);

            assertTrue(rule.exactMatch(entry), () -> rule + " came back as " + entry);
            // ONOS's comparison leaves these out.
            assertEquals(rule.treatment().meters(), entry.treatment().meters());
            assertEquals(rule.treatment().clearedDeferred(), entry.treatment().clearedDeferred());
            assertEquals(List.of(3L, 1L << 40, 9L), List.of(entry.packets(), entry.bytes(), entry.life()));
        }
    }

    @Test
    void whatCannotBeExpressedIsRefused() {
        List<FlowRule> rules = List.of(
                rule(DefaultTrafficSelector.builder().matchIPDscp((byte) 1), DefaultTrafficTreatment.builder()),
                rule(DefaultTrafficSelector.builder().matchIPDst(IpPrefix.valueOf("0.0.0.0/0")),
                        DefaultTrafficTreatment.builder()),
                rule(DefaultTrafficSelector.builder(), DefaultTrafficTreatment.builder().pushMpls()),
                rule(DefaultTrafficSelector.builder(), DefaultTrafficTreatment.builder().deferred().decNwTtl()),
                rule(DefaultTrafficSelector.builder().extension(new NiciraMatchCtMark(1), DEVICE),
                        DefaultTrafficTreatment.builder()),
                rule(DefaultTrafficSelector.builder(), DefaultTrafficTreatment.builder().extension(RESUBMIT, DEVICE)));
        Extensions none = extensions(Map.of());
        for (FlowRule rule : rules) {
            assertThrows(UnsupportedOperationException.class,
                    () -> Rules.write(FlowRuleOperation.Type.ADD, rule, OF13, 1, none), rule::toString);
        }
    }

    private static Extensions extensions(Map<Class<? extends Behaviour>, Class<? extends Behaviour>> behaviours) {
        DriverService drivers = mock(DriverService.class);
        when(drivers.getDriver(DEVICE))
                .thenReturn(new DefaultDriver("test", List.of(), "", "", "", behaviours, Map.of()));
        return new Extensions(DEVICE, drivers);
    }

    private TrafficSelector.Builder randomSelector() {
        TrafficSelector.Builder selector = DefaultTrafficSelector.builder();
        maybe(() -> selector.matchInPort(PortNumber.portNumber(1 + random.nextInt(65_000))));
        maybe(() -> selector.matchMetadata(random.nextLong()));
        maybe(() -> selector.extension(new NiciraMatchCtState(0x22, 0x2a), DEVICE));
        maybe(() -> selector.extension(new NiciraMatchCtMark(random.nextInt(4)), DEVICE));
        if (random.nextBoolean()) {
            selector.matchEthSrc(MacAddress.valueOf(bytes(6))).matchEthDst(MacAddress.valueOf(bytes(6)));
        } else {
            MacAddress group = MacAddress.valueOf("01:00:00:00:00:00");
            maybe(() -> selector.matchEthDstMasked(group, group));
        }
        maybe(() -> selector.matchVlanId(
                List.of(VlanId.NONE, VlanId.ANY, VlanId.vlanId((short) random.nextInt(4095))).get(random.nextInt(3))));
        if (random.nextBoolean()) {
            selector.matchEthType(Ethernet.TYPE_IPV4);
            maybe(() -> selector.matchIPSrc(prefix(IpAddress.Version.INET)).matchIPDst(prefix(IpAddress.Version.INET)));
        } else {
            selector.matchEthType(Ethernet.TYPE_IPV6);
            maybe(() -> selector.matchIPv6Src(prefix(IpAddress.Version.INET6)));
            maybe(() -> selector.matchIPv6Dst(prefix(IpAddress.Version.INET6)));
            if (random.nextInt(3) == 0) {
                return selector.matchIPProtocol(IPv6.PROTOCOL_ICMP6).matchIcmpv6Type((byte) random.nextInt(256));
            }
        }
        TpPort src = TpPort.tpPort(random.nextInt(65_536));
        TpPort dst = TpPort.tpPort(random.nextInt(65_536));
        return random.nextBoolean()
                ? selector.matchIPProtocol(IPv4.PROTOCOL_TCP).matchTcpSrc(src).matchTcpDst(dst)
                : selector.matchIPProtocol(IPv4.PROTOCOL_UDP).matchUdpSrc(src).matchUdpDst(dst);
    }

    private TrafficTreatment.Builder randomTreatment() {
        TrafficTreatment.Builder treatment = DefaultTrafficTreatment.builder();
        if (random.nextInt(5) == 0) {
            return treatment.drop();
        }
        maybe(treatment::wipeDeferred);
        maybe(() -> treatment.meter(MeterId.meterId(1 + random.nextInt(100))));
        maybe(() -> treatment.writeMetadata(random.nextLong(), random.nextLong()));
        maybe(() -> treatment.transition(1 + random.nextInt(253)));
        maybe(treatment::popVlan);
        maybe(() -> treatment.pushVlan().setVlanId(VlanId.vlanId((short) random.nextInt(4095))));
        maybe(() -> treatment.setEthSrc(MacAddress.valueOf(bytes(6))).setEthDst(MacAddress.valueOf(bytes(6))));
        maybe(() -> treatment.extension(RESUBMIT, DEVICE));
        maybe(() -> treatment.setOutput(PortNumber.portNumber(1 + random.nextInt(100))));
        maybe(treatment::punt);
        maybe(() -> treatment.setOutput(PortNumber.IN_PORT));
        maybe(() -> treatment.deferred().punt());
        return treatment;
    }

    private IpPrefix prefix(IpAddress.Version version) {
        int length = IpAddress.byteLength(version);
        return IpPrefix.valueOf(version, bytes(length), length * 8 - (random.nextBoolean() ? 0 : random.nextInt(32)));
    }

    private byte[] bytes(int count) {
        byte[] bytes = new byte[count];
        random.nextBytes(bytes);
        return bytes;
    }

    private void maybe(Runnable step) {
        if (random.nextBoolean()) {
            step.run();
        }
    }
}
