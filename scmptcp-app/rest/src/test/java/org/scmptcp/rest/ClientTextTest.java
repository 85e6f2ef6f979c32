package org.scmptcp.rest;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.List;
import java.util.Optional;
import java.util.Random;
import org.junit.jupiter.api.Test;

class ClientTextTest {
    private static int slowSlips(String a, String b) {
        if (a.isEmpty() || b.isEmpty()) {
            return a.length() + b.length();
        }
        return Math.min(slowSlips(a.substring(1), b.substring(1)) + (a.charAt(0) == b.charAt(0) ? 0 : 1),
                Math.min(slowSlips(a.substring(1), b), slowSlips(a, b.substring(1))) + 1);
    }

    @Test
    void slipsFollowTheDefinition() {
        Random random = new Random(1);
        for (int round = 0; round < 500; round++) {
            String a = Integer.toString(random.nextInt(2_000), 4).substring(1);
            String b = Integer.toString(random.nextInt(2_000), 4).substring(1);

            assertEquals(slowSlips(a, b), ClientText.slips(a, b), a + " " + b);
        }
    }

    @Test
    void suggestsTheNearestWordIfItIsNear() {
        List<String> known = List.of("port", "sort", "afterMs");

        assertEquals(Optional.of("; did you mean 'sort'?"), ClientText.suggestion("sorts", known));
        assertEquals(Optional.of("; did you mean 'afterMs'?"), ClientText.suggestion("AFTER", known));
        assertEquals(Optional.empty(), ClientText.suggestion("colour", known));
    }
}
