package org.scmptcp.app.service;

import static java.util.stream.Collectors.toList;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.scmptcp.app.testing.Rig.assertRefused;

import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.scmptcp.api.ScmptcpException;
import org.scmptcp.app.testing.Rig;
import org.scmptcp.engine.topology.Link;
import org.scmptcp.engine.topology.Port;

class NetworkNamesTest {
    private final NetworkNames names = new NetworkNames(
            Map.of("of:1", "core-a", "of:2", "b", "of:3", "twin", "of:4", "twin"),
            Stream.of(Rig.LINK, Link.of(Port.of("of:2", 2), Port.of("of:3", 1)),
                    Link.of(Port.of("of:2", 3), Port.of("of:3", 2)))
                    .flatMap(link -> Stream.of(link, link.reversed())).collect(toList()));

    @ParameterizedTest
    @ValueSource(strings = {"of:1/1", "b/1", "of:2/1-of:1/1", "core-a/1-b/1", "core-a-b", "of:2-core-a"})
    void linkHasManyNames(String name) {
        assertEquals("of:1/1-of:2/1", names.drain("target", name, 0).id());
    }

    @ParameterizedTest
    @CsvSource({"twin,CONFLICT", "b-of:3,CONFLICT", "of:1/1-of:3/1,NOT_FOUND", "of:1/9,NOT_FOUND", "c,NOT_FOUND",
        "'',NOT_FOUND", "of:1/99999999999999999999,NOT_FOUND", ",BAD_INPUT"})
    void otherNamesAreRefused(String name, ScmptcpException.Kind kind) {
        assertRefused(kind, "target", () -> names.drain("target", name, 0));
    }

    @Test
    void accessLinkIsItsPort() {
        assertEquals(Port.of("of:1", 9), names.port("link", "host-of:1/9"));
        assertEquals(Port.of("of:1", 9), names.port("link", "of:1/9-host"));
    }
}
