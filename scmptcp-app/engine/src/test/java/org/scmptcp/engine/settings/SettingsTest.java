package org.scmptcp.engine.settings;

import static java.util.stream.Collectors.joining;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SettingsTest {
    private static Setting<?> named(String name) {
        return Settings.ALL.stream().filter(setting -> setting.name().equals(name)).findAny().orElseThrow();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', value = {
        "policy|fastest|'fastest' is not one of [utility",
        "extraHops|-1|'-1' is not a whole number from 0 to 16",
        "idleTimeoutS|30s|'30s' is not a whole number",
        "bottleneckUtilisation|90|'90' is not above 0 and at most 1",
        "bottleneckUtilisation|NaN|'NaN' is not above 0",
        "scopePrefixes|10.0.0.0/8, example.org|'example.org' is not an IP address",
        "scopePrefixes|10.0.0.0/33|'33' is not a whole number from 0 to 32",
        "scopePorts|1 2 3 4 5 6 7 8 9|9 items are more than the limit of 8",
        "policy|a\u001b[2Jb|'a?[2Jb' is not"})
    void refusalNamesTheSettingAndTheCause(String name, String value, String cause) {
        String message = assertThrows(IllegalArgumentException.class, () -> Settings.DEFAULTS.with(named(name), value))
                .getMessage();
        assertTrue(message.startsWith(name + ": " + cause), message);
    }

    @Test
    void takesValuesAsPeopleTypeThem() {
        Settings settings = Settings.DEFAULTS.with(Settings.POLICY, " Shortest ")
                .with(Settings.SCOPE_PORTS, "80, 443,");
        assertEquals(Policy.SHORTEST, settings.get(Settings.POLICY));
        assertEquals(Set.of(80, 443), settings.get(Settings.SCOPE_PORTS));
    }

    @Test
    void anyTextIsTakenOrRefusedByName() {
        Random random = new Random(1);
        String alphabet = "0123456789./:,- %aef\n";
        for (int i = 0; i < 20_000; i++) {
            Setting<?> setting = Settings.ALL.get(i % Settings.ALL.size());
            String text = random.ints(random.nextInt(12), 0, alphabet.length())
                    .mapToObj(index -> alphabet.substring(index, index + 1)).collect(joining());
            try {
                assertNotNull(setting.parse(text));
            } catch (IllegalArgumentException e) {
                assertTrue(e.getMessage().matches(setting.name() + ": .+"), e.getMessage());
            }
        }
    }
}
