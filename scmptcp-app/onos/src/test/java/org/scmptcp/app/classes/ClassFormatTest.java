package org.scmptcp.app.classes;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.scmptcp.api.ScmptcpException.Kind.BAD_INPUT;
import static org.scmptcp.app.testing.Rig.assertRefused;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.scmptcp.api.ScmptcpException;
import org.scmptcp.api.TrafficClass;
import org.scmptcp.api.TrafficMatch;

class ClassFormatTest {
    private static final String TWO = "{'name': 'calls', 'protocols': ['UDP', 6], 'dscp': 'ef, AF41,cs1,7', "
            + "'lowDelay': true}, {'name': 'b', 'prefixes': ['10.2.0.0/16', '2001:DB8:0::1'], 'ports': [22, '5 - 9'], "
            + "'weight': 0.5, 'source': 'stored'}";

    /** With single quotes for double ones. */
    static InputStream json(String classes) {
        return new ByteArrayInputStream(("{'classes': [" + classes + "]}").replace('\'', '"').getBytes(UTF_8));
    }

    @Test
    void readsItemsAsPeopleWriteThem() {
        List<TrafficClass> read = ClassFormat.read(json(TWO));
        TrafficMatch first = read.get(0).match();
        TrafficMatch second = read.get(1).match();
        assertEquals("[UDP, TCP] [46, 34, 8, 7] low delay [10.2.0.0/16, 2001:db8::1/128] [22, 5-9] weight 0.5",
                first.protocols() + " " + first.dscp() + " " + read.get(0).treatment() + " " + second.prefixes() + " "
                        + second.ports() + " " + read.get(1).treatment());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', value = {"'name': 'a'|.name", "'name': 'default'|.name",
        "'name': '<b>'|.name", "'weight': 2|.name", "'name': 'b', 'port': 22|``", "'name': 'b', 'name': 'c'|.name",
        "'name': 'b', 'prefixes': '10.0.0.0/33'|.prefixes", "'name': 'b', 'prefixes': 'example.org'|.prefixes",
        "'name': 'b', 'ports': 65536|.ports", "'name': 'b', 'ports': '9-5'|.ports", "'name': 'b', 'ports': -1|.ports",
        "'name': 'b', 'ports': ','|.ports", "'name': 'b', 'ports': [1, null]|.ports[1]",
        "'name': 'b', 'ports': [true]|.ports[0]", "'name': 'b', 'ports': ''|.ports",
        "'name': 'b', 'protocols': 'quic'|.protocols", "'name': 'b', 'protocols': 'icmp', 'ports': 1|.ports",
        "'name': 'b', 'dscp': 184|.dscp", "'name': 'b', 'dscp': 'AF44'|.dscp", "'name': 'b', 'weight': 0|.weight",
        "'name': 'b', 'weight': 1e999|.weight", "'name': 'b', 'weight': '3'|.weight",
        "'name': 'b', 'weight': 2, 'exclude': true|.weight", "'name': 'b', 'lowDelay': 'yes'|.lowDelay",
        "'name': 'b', 'lowDelay': true, 'exclude': true|.lowDelay"})
    void namesTheFieldAtFault(String fields, String place) {
        assertRefused(BAD_INPUT, "classes[1]" + place, () -> ClassFormat.read(json("{'name': 'a'}, {" + fields + "}")));
    }

    @Test
    void damagedTextIsRefusedOrReadAsClassesThatSurviveWriting() throws IOException {
        Random random = new Random(1);
        String alphabet = "0123456789,-/:.'[]{} aefE";
        int accepted = 0;
        for (int i = 0; i < 3000; i++) {
            StringBuilder text = new StringBuilder(TWO);
            int at = random.nextInt(text.length());
            text.replace(at, at + random.nextInt(2), "" + alphabet.charAt(random.nextInt(alphabet.length())));
            List<TrafficClass> read;
            try {
                read = ClassFormat.read(json(text.toString()));
            } catch (ScmptcpException e) {
                continue;
            }
            ByteArrayOutputStream written = new ByteArrayOutputStream();
            ClassFormat.write(read, written);
            assertEquals(read, ClassFormat.read(new ByteArrayInputStream(written.toByteArray())), text::toString);
            accepted++;
        }
        assertTrue(accepted > 100 && accepted < 2000, accepted + " were accepted");
    }
}
