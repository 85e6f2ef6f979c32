package org.scmptcp.app.plan;

import static java.util.stream.Collectors.toList;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.when;
import static org.scmptcp.api.ScmptcpException.Kind.BAD_INPUT;
import static org.scmptcp.api.ScmptcpException.Kind.CONFLICT;
import static org.scmptcp.app.testing.Rig.assertRefused;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.onosproject.net.DefaultDevice;
import org.onosproject.net.DefaultPort;
import org.onosproject.net.Device;
import org.onosproject.net.DeviceId;
import org.onosproject.net.PortNumber;
import org.onosproject.net.device.DeviceService;
import org.onosproject.net.link.LinkService;
import org.onosproject.net.provider.ProviderId;
import org.scmptcp.api.PlanInfo;
import org.scmptcp.api.Warning;
import org.scmptcp.app.testing.Rig;
import org.scmptcp.engine.plan.ContactPlan;

class PlanManagerTest {
    private final Rig rig = new Rig();
    private final DeviceService devices = mock(DeviceService.class);
    private final List<Device> switches = new ArrayList<>();
    private Path file;
    private PlanManager plans;

    @BeforeEach
    void start(@TempDir Path folder) {
        file = folder.resolve("plan.json");
        when(devices.getDevices()).thenReturn(switches);
        connect("of:1");
        connect("of:2");
        restart();
    }

    @AfterEach
    void stop() {
        rig.close();
    }

    private void connect(String id) {
        Device device = new DefaultDevice(
                ProviderId.NONE, DeviceId.deviceId(id), Device.Type.SWITCH, "", "", "", "", null);
        when(devices.getPorts(device.id()))
                .thenReturn(List.of(new DefaultPort(device, PortNumber.portNumber(1), false)));
        switches.add(device);
    }

    private void restart() {
        rig.loop.call((engine, nowMs) -> engine.planChanged(nowMs, Optional.empty()));
        plans = new PlanManager(rig.loop, Rig.file(file), new KnownNetwork(devices, mock(LinkService.class)));
        plans.start();
    }

    /** The plans of these tests are told apart by their years. */
    private static InputStream plan(int year) {
        return new ByteArrayInputStream(PlanFormatTest.bytes(PlanFormatTest.PLAN.replace("2027", "" + year)));
    }

    private void configure(int year) {
        plans.configured(Optional.of(PlanFormat.read(plan(year), PlanInfo.MAX_BYTES)));
    }

    private void assertInForce(int year, String... warnings) {
        Optional<Long> startMs = Optional.of(year).filter(each -> each > 0)
                .map(each -> Instant.parse(each + "-01-01T00:00:00Z").toEpochMilli());
        assertEquals(startMs, plans.info().map(PlanInfo::startMs));
        assertEquals(startMs, rig.loop.ask(engine -> engine.reports().plan()).map(ContactPlan::startMs));
        assertEquals(List.of(warnings), plans.warnings().stream().map(Warning::kind).collect(toList()));
    }

    @Test
    void aLoadedPlanComesBeforeAConfiguredOneWhicheverArrivesLast() {
        configure(2101);
        assertInForce(2101);
        assertRefused(CONFLICT, "plan", plans::clear);
        plans.load(plan(2102));
        configure(2103);
        assertInForce(2102, "planOverridden");
        plans.clear();
        assertInForce(2103);
        plans.configured(Optional.empty());
        assertInForce(0);
    }

    @Test
    void aStoredPlanReturnsBeforeItsSwitchesAndWarnsUntilTheyDo() {
        PlanInfo loaded = plans.load(plan(2101));
        switches.clear();
        restart();
        plans.recheck();
        assertEquals(Optional.of(loaded), plans.info());
        assertInForce(2101, "planUnknownLink");
        connect("of:1");
        connect("of:2");
        plans.recheck();
        assertInForce(2101);

        plans.clear();
        restart();
        assertInForce(0);
    }

    @Test
    void aPlanThatIsRefusedOrCannotBeStoredLeavesTheOldOne() throws IOException {
        plans.load(plan(2101));
        Files.createDirectory(file.resolveSibling("plan.json.new"));
        assertThrows(IllegalStateException.class, () -> plans.load(plan(2102)));
        switches.remove(1);
        assertRefused(BAD_INPUT, "contacts[0]", () -> plans.load(plan(2103)));
        assertInForce(2101);
        restart();
        assertInForce(2101);
    }

    @Test
    void aFileOfALaterFormatIsLeftUntilAPlanIsLoaded() throws IOException {
        Files.writeString(file, "{\"format\": 2}");
        restart();
        assertInForce(0, "planUnreadable");
        assertEquals("{\"format\": 2}", Files.readString(file));
        plans.load(plan(2101));
        assertInForce(2101);
    }

    @Test
    void onePlanIsReadAtATime() {
        InputStream first = plan(2101);
        plans.load(new InputStream() {
            @Override
            public int read() throws IOException {
                assertRefused(CONFLICT, "plan", () -> plans.load(plan(2102)));
                return first.read();
            }
        });
        assertInForce(2101);
    }
}
