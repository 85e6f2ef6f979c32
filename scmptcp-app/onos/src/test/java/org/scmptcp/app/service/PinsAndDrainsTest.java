package org.scmptcp.app.service;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.scmptcp.app.testing.Rig.assertRefused;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.scmptcp.api.DrainInfo;
import org.scmptcp.api.FlowId;
import org.scmptcp.api.PinInfo;
import org.scmptcp.api.ScmptcpException;
import org.scmptcp.api.SubflowInfo;
import org.scmptcp.app.runtime.Translation;
import org.scmptcp.app.testing.Rig;
import org.scmptcp.engine.operate.Pin;
import org.scmptcp.engine.settings.Settings;
import org.scmptcp.engine.topology.Topology;
import org.scmptcp.engine.wire.Frame;

class PinsAndDrainsTest {
    private static final String ID = "0000000000000001";

    @TempDir
    Path folder;
    private Rig rig = new Rig();
    private int plainRulesPending;

    private Path path() {
        return folder.resolve("config/orders.json");
    }

    private PinsAndDrains boot() {
        rig.close();
        rig = new Rig();
        rig.loop.run(() -> rig.store.put(
                Rig.connection(1, Rig.subflow(Rig.ends(1, 5000), SubflowInfo.State.IDLE, Rig.ROUTE))));
        PinsAndDrains orders = new PinsAndDrains(rig.access, Rig.file(path()), () -> plainRulesPending);
        orders.load();
        return orders;
    }

    @AfterEach
    void stop() {
        rig.close();
    }

    @Test
    void aStoredPinKeepsItsProtocol() throws IOException {
        FlowId tcp = FlowId.parse("10.1.0.1:5000", "10.2.0.1:80");
        FlowId udp = tcp.over("udp");
        OrderFile.write(Rig.file(path()), StoredOrders.of(false, Lists.transform(List.of(tcp, udp),
                flow -> Pin.of(Translation.tuple(flow, Frame.UNTAGGED), Rig.ROUTE, 0)), List.of()), true);
        assertEquals(List.of(tcp, udp), Lists.transform(boot().pins(), PinInfo::flow));
        boot().unpin(udp);
        assertEquals(List.of(tcp), Lists.transform(boot().pins(), PinInfo::flow));
        Rig.assertRefused(ScmptcpException.Kind.BAD_INPUT, "protocol", () -> tcp.over("quic"));
    }

    @Test
    void pinsDrainsAndTheModeSurviveARestart() {
        PinsAndDrains orders = boot();
        PinInfo pin = orders.pin(ID, 5000, List.of());
        List<DrainInfo> drains = List.of(orders.drain("of:2/1"), orders.drain("of:1"));
        assertEquals(drains.get(0), orders.drain("of:1-of:2"));
        rig.access.call((engine, nowMs) ->
                engine.settingsChanged(nowMs, Settings.DEFAULTS.with(Settings.MODE, "observe")));
        orders.sync();

        PinsAndDrains later = boot();
        assertEquals(Optional.of(true), later.load());
        assertEquals(drains, later.drains());
        PinInfo again = Iterables.getOnlyElement(later.pins());
        assertEquals(
                List.of(pin.flow(), pin.path(), pin.sinceMs()), List.of(again.flow(), again.path(), again.sinceMs()));

        later.unpin(FlowId.parse("10.2.0.1:80", "10.1.0.1:5000"));
        rig.access.call((engine, nowMs) -> engine.topologyChanged(nowMs, Topology.EMPTY));
        assertRefused(ScmptcpException.Kind.CONFLICT, "target", () -> later.restore("of:2/1"));
        later.restore("of:1");
        later.restore("of:2/1");
        assertRefused(ScmptcpException.Kind.NOT_FOUND, "srcPort", () -> later.unpin(ID, 5000));
        PinsAndDrains last = boot();
        assertEquals(List.of(List.of(), List.of()), List.of(last.pins(), last.drains()));
        assertRefused(ScmptcpException.Kind.NOT_FOUND, "target", () -> last.restore("of:1"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "{\"format\": 1, \"observing\": fal", "[]",
        "{\"format\": 2, \"observing\": false, \"pins\": [], \"drains\": []}",
        "{\"format\": 1, \"observing\": false, \"pins\": [{}], \"drains\": []}"})
    void fileThatCannotBeReadIsLeftAloneUntilItIsMovedAway(String text) throws IOException {
        Files.createDirectories(path().getParent());
        Files.writeString(path(), text);
        PinsAndDrains orders = boot();
        assertThrows(IllegalStateException.class, () -> orders.drain("of:1"));
        orders.sync();
        assertEquals(List.of(text, List.of(), "ordersUnreadable"),
                List.of(Files.readString(path()), orders.drains(), orders.warning().orElseThrow().kind()));

        Files.delete(path());
        orders.sync();
        orders.drain("of:1");
        assertEquals(Optional.empty(), orders.warning());

        Files.writeString(path(), text);
        assertThrows(IllegalStateException.class, () -> orders.restore("of:1"));
        assertEquals(List.of(text, 1), List.of(Files.readString(path()), orders.drains().size()));
    }

    @Test
    void drainIsNotEmptyUntilThePlainRulesGoRoundIt() {
        PinsAndDrains orders = boot();
        plainRulesPending = 1;
        assertEquals(DrainInfo.State.DRAINING, orders.drain("of:1").state());
        plainRulesPending = 0;
        assertEquals(DrainInfo.State.EMPTY, orders.drains().get(0).state());
    }

    @Test
    void drainIsNotEmptyInTheModeObserve() {
        PinsAndDrains orders = boot();
        assertEquals(DrainInfo.State.EMPTY, orders.drain("of:1").state());
        rig.access.call((engine, nowMs) ->
                engine.settingsChanged(nowMs, Settings.DEFAULTS.with(Settings.MODE, "observe")));
        assertEquals(DrainInfo.State.DRAINING, orders.drains().get(0).state());
    }

    @Test
    void callAfterTheStopFailsAsTheServicePromises() {
        PinsAndDrains orders = boot();
        rig.close();
        assertThrows(IllegalStateException.class, orders::pins);
    }

    @Test
    void whatCannotBeStoredIsNotDone() throws IOException {
        PinsAndDrains orders = boot();
        Files.createDirectories(path().resolveSibling("orders.json.new"));
        assertThrows(IllegalStateException.class, () -> orders.pin(ID, 5000, List.of()));
        assertEquals(List.of(), orders.pins());
    }

    @Test
    void damagedFileIsReadOrRefusedButNeverThrowsOtherwise() throws IOException {
        PinsAndDrains orders = boot();
        orders.pin(ID, 5000, List.of());
        orders.drain("of:1/1");
        byte[] good = Files.readAllBytes(path());
        Random random = new Random(1);
        int refused = 0;
        for (int i = 0; i < 500; i++) {
            byte[] bytes = good.clone();
            bytes[random.nextInt(bytes.length)] = (byte) random.nextInt(128);
            Files.write(path(), bytes);
            try {
                OrderFile.read(Rig.file(path())).pins().forEach(pin -> Translation.path(pin.route()));
            } catch (IOException e) {
                refused++;
            }
        }
        assertTrue(refused > 300 && refused < 500, "refused " + refused);
    }
}
