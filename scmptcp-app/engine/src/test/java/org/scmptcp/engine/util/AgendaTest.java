package org.scmptcp.engine.util;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AgendaTest {
    @ParameterizedTest
    @ValueSource(longs = {1, 3, Long.MAX_VALUE})
    void whatATaskAddsComesFirstHoweverItIsSliced(long slice) {
        Agenda agenda = new Agenda();
        StringBuilder done = new StringBuilder();
        agenda.then(() -> {
            agenda.forEach(4, done::append);
            agenda.repeat(() -> done.append('r').length() < 7);
        });
        agenda.then(() -> done.append('z'));

        for (boolean over = false; !over;) {
            long before = agenda.steps();
            over = agenda.run(slice);
            assertTrue(agenda.steps() - before <= slice);
        }
        assertEquals("0123rrrz", done.toString());
    }
}
