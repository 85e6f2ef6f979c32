package org.scmptcp.app.service;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.scmptcp.api.WarningKind;

class ProseTest {
    private final Prose prose = new Prose(
            () -> Map.of("of:1", "core $1", "of:1a", "b\u001b[0m", "of:3", "twin", "of:4", "twin", "of:5", "of:1"));

    @ParameterizedTest
    @CsvSource({"of:1/2-of:1a/3 is down.,core $1/2-b?[0m/3 is down.", "host-of:1/9,host-core $1/9",
        "of:3 > of:5 > of:6,of:3 > of:5 > of:6", "proof:1,proof:1"})
    void namesStandForIdsWhereACommandWouldTakeThem(String sentence, String said) {
        assertEquals(said, prose.apply(sentence));
    }

    @Test
    void keyInAnAdviceCanStillBeCopied() {
        assertEquals("At core $1. Set links/of:1/1-of:1a/1/basic.",
                prose.of(WarningKind.UNKNOWN_CAPACITY.warning("At of:1.", "Set links/of:1/1-of:1a/1/basic.")).text());
    }
}
