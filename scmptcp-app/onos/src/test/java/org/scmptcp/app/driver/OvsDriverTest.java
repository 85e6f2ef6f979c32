package org.scmptcp.app.driver;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.Mockito.doAnswer;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.when;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.collect.Iterables;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.onosproject.codec.CodecContext;
import org.onosproject.net.AnnotationKeys;
import org.onosproject.net.DefaultAnnotations;
import org.onosproject.net.DefaultDevice;
import org.onosproject.net.Device;
import org.onosproject.net.DeviceId;
import org.onosproject.net.behaviour.MplsQuery;
import org.onosproject.net.behaviour.VlanQuery;
import org.onosproject.net.device.DeviceService;
import org.onosproject.net.driver.AbstractHandlerBehaviour;
import org.onosproject.net.driver.DefaultDriver;
import org.onosproject.net.driver.DefaultDriverData;
import org.onosproject.net.driver.Driver;
import org.onosproject.net.driver.DriverAdminService;
import org.onosproject.net.driver.DriverProvider;
import org.onosproject.net.driver.DriverService;
import org.onosproject.net.flow.instructions.ExtensionTreatment;
import org.onosproject.net.flow.instructions.ExtensionTreatmentType;
import org.onosproject.net.flow.instructions.UnresolvedExtensionTreatment;
import org.onosproject.openflow.controller.ExtensionTreatmentInterpreter;
import org.projectfloodlight.openflow.exceptions.OFParseError;
import org.projectfloodlight.openflow.protocol.OFFactories;
import org.projectfloodlight.openflow.protocol.OFFactory;
import org.projectfloodlight.openflow.protocol.OFVersion;
import org.projectfloodlight.openflow.protocol.action.OFAction;
import org.projectfloodlight.openflow.protocol.action.OFActions;
import org.scmptcp.app.pipeline.OvsAction;

class OvsDriverTest {
    private static final DeviceId ID = DeviceId.deviceId("of:0000000000000002");
    private static final Driver STOCK = new DefaultDriver("ovs", List.of(), "", "", "2\\..*", Map.of(
            ExtensionTreatmentInterpreter.class, Stock.class), Map.of());

    private final DriverAdminService registry = mock(DriverAdminService.class);
    private final DriverService drivers = mock(DriverService.class);
    private final DeviceService devices = mock(DeviceService.class);
    private final OvsDriver driver = new OvsDriver(registry, drivers, devices);
    private final List<DriverProvider> registered = new ArrayList<>();

    /** Knows no action. */
    public static final class Stock extends AbstractHandlerBehaviour implements ExtensionTreatmentInterpreter {
        @Override
        public boolean supported(ExtensionTreatmentType type) {
            return false;
        }

        @Override
        public OFAction mapInstruction(OFFactory factory, ExtensionTreatment treatment) {
            return null;
        }

        @Override
        public ExtensionTreatment mapAction(OFAction action) {
            throw new UnsupportedOperationException("stock");
        }
    }

    @BeforeEach
    void setUp() {
        when(registry.getDrivers()).thenReturn(Set.of(STOCK));
        when(registry.getDriver(any(), any(), any())).thenReturn(STOCK);
        doAnswer(call -> registered.add(call.getArgument(0))).when(registry).registerProvider(any());
        doAnswer(call -> registered.remove(call.<DriverProvider>getArgument(0)))
                .when(registry).unregisterProvider(any());
        when(drivers.getDriver(ID)).thenAnswer(call -> registered.isEmpty() ? STOCK
                : Iterables.getOnlyElement(Iterables.getOnlyElement(registered).getDrivers()));
    }

    private Optional<String> obstacle(String hardware, String version, String protocol) {
        Device device = new DefaultDevice(null, ID, Device.Type.SWITCH, "Nicira, Inc.", hardware, version, "", null,
                DefaultAnnotations.builder().set(AnnotationKeys.PROTOCOL, protocol).build());
        when(devices.getDevice(ID)).thenReturn(device);
        return driver.obstacle(ID);
    }

    private ExtensionTreatmentInterpreter interpreter() {
        obstacle("Open vSwitch", "3.1.0", "OF_13");
        Driver ours = drivers.getDriver(ID);
        return ours.createBehaviour(new DefaultDriverData(ours, ID), ExtensionTreatmentInterpreter.class);
    }

    @ParameterizedTest
    @ValueSource(strings = {"2.17.9", "3.1.0", "3.3.90+git2"})
    void eachVersionGetsADriverOfItsOwnUntilThatIsUnregistered(String version) {
        assertEquals(Optional.empty(), obstacle("Open vSwitch", version, "OF_13"));
        assertEquals(Optional.empty(), obstacle("Open vSwitch", version, "OF_14"));
        assertEquals(List.of(version, List.of(STOCK)),
                List.of(drivers.getDriver(ID).swVersion(), drivers.getDriver(ID).parents()));
        driver.unregister();
        assertEquals(List.of(), registered);
    }

    @ParameterizedTest
    @CsvSource({"2.17.9, false", "3.1.0, true"})
    void onlyASwitchThatHadTheStockDriverInheritsItsTags(String version, boolean hidden) {
        obstacle("Open vSwitch", version, "OF_13");
        assertEquals(hidden, drivers.getDriver(ID).implementation(VlanQuery.class) == NoTagPool.class);
        assertEquals(hidden, drivers.getDriver(ID).implementation(MplsQuery.class) == NoTagPool.class);
    }

    @Test
    void otherSwitchesAndOtherApplicationsDriversAreLeftAlone() {
        assertTrue(obstacle("Some ASIC", "3.1.0", "OF_13").isPresent());
        assertTrue(obstacle("Open vSwitch", "3.1(", "OF_13").isPresent());
        when(registry.getDriver(any(), any(), any()))
                .thenReturn(new DefaultDriver("theirs", List.of(STOCK), "", "", "", Map.of(), Map.of()));
        assertTrue(obstacle("Open vSwitch", "3.1.0", "OF_13").isPresent());
        assertEquals(List.of(), registered);
    }

    @Test
    void openFlow15CannotTrack() {
        assertTrue(obstacle("Open vSwitch", "3.1.0", "OF_15").orElseThrow().contains("OF_15"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"OF_13", "OF_14"})
    void eachActionIsKnownAgainFromTheWireFromJsonAndOnANodeThatHadNoDriver(OFVersion version) throws OFParseError {
        OFFactory factory = OFFactories.getFactory(version);
        ExtensionTreatmentInterpreter interpreter = interpreter();
        CodecContext context = mock(CodecContext.class);
        when(context.mapper()).thenReturn(new ObjectMapper());
        for (OvsAction.Step step : OvsAction.Step.values()) {
            OvsAction action = OvsAction.of(step, ID);
            ExtensionTreatment stored = new UnresolvedExtensionTreatment(action.serialize(), action.type());
            ByteBuf wire = Unpooled.buffer();
            interpreter.mapInstruction(factory, stored).writeTo(wire);
            assertEquals(stored, interpreter.mapAction(factory.actions().getReader().readFrom(wire)));
            assertEquals(action, interpreter.decode(interpreter.encode(action, context), context));
        }
    }

    @Test
    void otherApplicationsActionsGoToTheStockDriver() {
        OFActions actions = OFFactories.getFactory(OFVersion.OF_13).actions();
        for (OFAction action : List.of(actions.buildNiciraMove().setSrc(0x406).setDst(0x206).setNBits(48).build(),
                actions.buildNiciraCt().setRecircTable((short) 0xff).build(), actions.popVlan())) {
            assertEquals("stock", assertThrows(
                    UnsupportedOperationException.class, () -> interpreter().mapAction(action)).getMessage());
        }
    }
}
