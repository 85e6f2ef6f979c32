package org.scmptcp.app.settings;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.stream.Collectors.toSet;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.Mockito.doAnswer;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.when;
import static org.scmptcp.app.testing.Rig.assertRefused;

import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.onosproject.cfg.ComponentConfigService;
import org.onosproject.cfg.ConfigProperty;
import org.scmptcp.api.ScmptcpException;
import org.scmptcp.api.SettingInfo;
import org.scmptcp.app.testing.Rig;
import org.scmptcp.engine.Engine;
import org.scmptcp.engine.settings.Setting;
import org.scmptcp.engine.settings.Settings;

class ConfigureTest {
    private final Rig rig = new Rig();
    private final Map<String, String> onos = new HashMap<>();
    private final ComponentConfigService service = mock(ComponentConfigService.class);
    private final SettingsBinder binder = new SettingsBinder(service, "component",
            address -> checkArgument(address.orElseThrow().getPort() != 1, "the port is taken"), () -> { });

    @BeforeEach
    void start() {
        binder.steer(Optional.of(rig.loop));
        doAnswer(call -> onos.put(call.getArgument(1), call.getArgument(2)))
                .when(service).setProperty(any(), any(), any());
        when(service.getProperties("component")).thenAnswer(call -> onos.entrySet().stream().map(each ->
                ConfigProperty.defineProperty(each.getKey(), ConfigProperty.Type.STRING, each.getValue(), "words"))
                .collect(toSet()));
    }

    @AfterEach
    void stop() {
        rig.close();
    }

    private String inForce(Setting<?> setting) {
        return rig.loop.ask(Engine::settings).text(setting);
    }

    @Test
    void allApplyAndALateCallFromOnosDoesNotUndoThem() {
        binder.configure(Map.of("policy", "ecmp", "extraHops", "1"));
        binder.apply(Map.of("policy", "ecmp"));
        assertEquals(List.of("ecmp", "1"), List.of(inForce(Settings.POLICY), inForce(Settings.EXTRA_HOPS)));
        assertEquals(Map.of("policy", "ecmp", "extraHops", "1"), onos);
        assertTrue(binder.describe().contains(
                SettingInfo.of("extraHops", "1", "3", "words", "a whole number from 0 to 16", List.of())));

        binder.configure(Collections.singletonMap("extraHops", null));
        assertEquals("3", inForce(Settings.EXTRA_HOPS));
    }

    @ParameterizedTest
    @CsvSource({"extraHops,17,BAD_INPUT", "polcy,lba,BAD_INPUT", "sflowAddress,127.0.0.1:1,CONFLICT"})
    void oneBadValueChangesNothing(String name, String value, ScmptcpException.Kind kind) {
        Map<String, String> values = new LinkedHashMap<>(Map.of("mode", "observe"));
        values.put(name, value);
        assertRefused(kind, name, () -> binder.configure(values));
        assertEquals(List.of(Map.of(), "active"), List.of(onos, inForce(Settings.MODE)));
    }

    @ParameterizedTest
    @CsvSource({"active,false,active", "observe,false,observe", "obsrve,false,observe", "active,true,observe"})
    void firstModeIsActiveOnlyIfNothingSaysOtherwise(String preset, boolean wasObserving, String mode) {
        onos.put("mode", preset);
        binder.start(Map.of(), wasObserving);
        assertEquals(List.of(mode, mode), List.of(inForce(Settings.MODE), onos.get("mode")));
    }
}
