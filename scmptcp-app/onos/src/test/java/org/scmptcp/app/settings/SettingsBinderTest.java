package org.scmptcp.app.settings;

import static java.util.stream.Collectors.toList;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.verify;

import com.google.common.collect.Iterables;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.onosproject.cfg.ComponentConfigService;
import org.scmptcp.app.ScmptcpManager;
import org.scmptcp.app.runtime.Time;
import org.scmptcp.app.testing.FakeCluster;
import org.scmptcp.app.testing.Loops;
import org.scmptcp.engine.Engine;
import org.scmptcp.engine.settings.Policy;
import org.scmptcp.engine.settings.Settings;
import org.scmptcp.engine.store.MemoryConnectionStore;

class SettingsBinderTest {
    @Test
    void badValueIsPutBackAndTheGoodOnesApply() {
        ComponentConfigService service = mock(ComponentConfigService.class);
        Engine engine = new Engine("node", new MemoryConnectionStore());
        SettingsBinder binder = new SettingsBinder(service, "component", address -> { }, () -> { });
        binder.steer(Optional.of(Loops.immediate(engine)));
        binder.apply(Map.of("extraHops", "2"));
        binder.apply(Map.of("extraHops", "many", "policy", "shortest"));

        assertEquals(2, engine.settings().get(Settings.EXTRA_HOPS));
        assertEquals(Policy.SHORTEST, engine.settings().get(Settings.POLICY));
        verify(service).setProperty("component", "extraHops", "2");
        assertTrue(Iterables.getOnlyElement(binder.warnings()).problem()
                .contains("extraHops: 'many' is not a whole number"));

        binder.apply(Map.of("extraHops", "4"));
        assertEquals(List.of(), binder.warnings());
    }

    @Test
    void refusalEndsWhenTheValueInForceIsGivenAgainOrElseAfterAMinute() {
        FakeCluster onos = new FakeCluster(1);
        SettingsBinder binder = new SettingsBinder(onos.components(), "component", address -> { }, () -> { });
        binder.steer(Optional.of(Loops.immediate(new Engine("node", new MemoryConnectionStore()))));
        onos.settings.put("policy", "best");
        binder.apply(Map.of());
        // ONOS reports the putting back too.
        binder.apply(Map.of());
        assertEquals(1, binder.warnings().size());
        onos.settings.put("policy", Settings.POLICY.defaultText());
        assertEquals(List.of(), binder.warnings());

        for (String policy : List.of("lba", "best")) {
            onos.settings.put("policy", policy);
            binder.apply(Map.of());
        }
        assertEquals(List.of("lba", 1), List.of(onos.settings.get("policy"), binder.warnings().size()));
        assertEquals(List.of(), binder.warnings(Time.nowMs() + 60_000));
    }

    @Test
    void onosIsToldOfEverySettingAndItsDefault() throws IOException {
        try (InputStream in = ScmptcpManager.class.getResourceAsStream("ScmptcpManager.cfgdef")) {
            assertEquals(Settings.ALL.stream().map(s -> s.name() + "=" + s.defaultText()).collect(toList()),
                    new String(in.readAllBytes(), StandardCharsets.UTF_8).lines().filter(line -> !line.startsWith("#"))
                            .map(line -> line.split("\\|")).map(row -> row[0] + "=" + row[2]).collect(toList()));
        }
    }
}
