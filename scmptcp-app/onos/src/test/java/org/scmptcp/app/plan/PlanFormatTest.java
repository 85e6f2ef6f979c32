package org.scmptcp.app.plan;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.onosproject.net.DeviceId;
import org.onosproject.net.HostId;
import org.scmptcp.api.Orbit;
import org.scmptcp.api.PlanInfo;
import org.scmptcp.api.ScmptcpException;
import org.scmptcp.api.Site;
import org.scmptcp.app.testing.Rig;
import org.scmptcp.engine.plan.Contact;
import org.scmptcp.engine.plan.ContactPlan;
import org.scmptcp.engine.topology.HostKey;
import org.scmptcp.engine.topology.Link;
import org.scmptcp.engine.topology.Port;
import org.scmptcp.engine.wire.Frame;

class PlanFormatTest {
    /** With single quotes, which {@link #bytes} turns into double ones. */
    static final String PLAN = String.join("\n",
            "{'format': 1, 'start': '2027-01-01T00:00:00Z', 'end': '2027-01-02T00:00:00Z', 'contacts': [",
            "{'a': 'of:1/1', 'b': 'of:2/1', 'from': '2027-01-01T00:00:01Z', 'to': '2027-01-01T01:10:00.25+01:00',",
            " 'mbps': 25, 'delayMs': 13.4},",
            "{'switch': 'of:2', 'host': '02:00:00:00:01:0a', 'terminal': 'london', 'addressId': 2,",
            " 'from': '2027-01-01T00:00:02Z', 'to': '2027-01-01T00:05:00Z'}],",
            "'sites': [{'name': 'london', 'lat': 51.5, 'lon': -0.1}],",
            "'orbits': [{'switch': 'of:1', 'inclinationDeg': 86.4, 'periodS': 6027, 'phaseDeg': 10,",
            " 'nodeLonDeg': 20, 'nodeDriftDegPerS': -0.00418}]}");
    private static final long START_MS = 1_798_761_600_000L;
    private static final long DAY_MS = 86_400_000;
    private static final List<Contact> CONTACTS = List.of(
            Contact.between(Rig.LINK, START_MS + 1000, START_MS + 600_250).toBuilder().bps(25e6).delayMs(13.4).build(),
            Contact.access(HostKey.of(0x02000000010aL, Frame.UNTAGGED), "of:2", START_MS + 2000, START_MS + 300_000)
                    .toBuilder().terminal("london").addressId(2).build());

    static byte[] bytes(String json) {
        return json.replace('\'', '"').getBytes(UTF_8);
    }

    private static PlanDocument read(byte[] json) {
        return PlanFormat.read(new ByteArrayInputStream(json), PlanInfo.MAX_BYTES);
    }

    private static List<Object> content(PlanDocument document) {
        return List.of(document.info(PlanInfo.Source.LOADED, 0), document.plan.contacts());
    }

    private static PlanDocument writtenAndRead(PlanDocument document) throws IOException {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        PlanFormat.write(document, out);
        return read(out.toByteArray());
    }

    @Test
    void everyValueArrivesAndIsWrittenAgain() throws IOException {
        PlanDocument expected = new PlanDocument(ContactPlan.of(START_MS, START_MS + DAY_MS, CONTACTS),
                List.of(Site.of("london", 51.5, -0.1, List.of(HostId.hostId("02:00:00:00:01:0A/None")))),
                List.of(Orbit.of(DeviceId.deviceId("of:1"), 86.4, 6027, 10, 20, -0.00418)));

        assertEquals(content(expected), content(read(bytes(PLAN))));
        assertEquals(content(expected), content(writtenAndRead(expected)));
    }

    @Test
    void eachDirectionKeepsItsCapacityWhicheverEndComesFirst() throws IOException {
        String plan = PLAN.replace("'addressId': 2", "'mbps': 50, 'upMbps': 5");
        for (String json : List.of(plan.replace("'mbps': 25", "'mbps': 25, 'backMbps': 2"),
                plan.replace("'a': 'of:1/1', 'b': 'of:2/1'", "'b': 'of:1/1', 'a': 'of:2/1'")
                        .replace("'mbps': 25", "'mbps': 2, 'backMbps': 25"))) {
            List<Contact> contacts = writtenAndRead(read(bytes(json))).plan.contacts();
            assertEquals(List.of(25e6, 2e6, 50e6, 5e6), List.of(contacts.get(0).bps().get(),
                    contacts.get(0).backBps().get(), contacts.get(1).bps().get(), contacts.get(1).backBps().get()));
        }
    }

    @Test
    void otherSpellingsMeanTheSame() {
        for (byte[] json : List.of(bytes("\uFEFF" + PLAN.replace("\n", "\r\n")),
                PLAN.replace('\'', '"').getBytes(UTF_16), bytes(PLAN.replace("T0", " 0")),
                bytes(PLAN.replace("+01:00", "+0100")),
                bytes(PLAN.replace("00Z", "00.000999z")), bytes(PLAN.replace("01:0a", "01:0A/None")),
                bytes(PLAN.replace("'format': 1", "'format': null")), bytes(PLAN.replace("': 2,", "': 2.0,")))) {
            assertEquals(content(read(bytes(PLAN))), content(read(json)));
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', value = {
        "00:00:01Z | 00:00:01 | contacts[0].from | has no zone",
        "02T00:00:00Z | 02 | end | is not a time",
        "01-01T00:05 | 02-30T00:05 | contacts[1].to | is not a time",
        "'2027-01-01T00:00:00Z' | 1798761600 | start | must be a time",
        "2027-01-02 | +999999999-01-02 | end | not in the years",
        "2027-01-02 | 2026-01-02 | end | must end after its start",
        "T00:05:00Z | T00:00:01Z | contacts[1] | reversed",
        "13.4}, | 13.4}, {'a': 'of:3/1', 'b': 'of:2/1', 'from': '2027-01-01T00:10:00Z', 'to': '2027-01-01T00:20:00Z'},"
                + "| contacts[1] | overlaps that of contacts[0]",
        "'mbps' | 'Mbps' | contacts[0] | there is no key 'Mbps'",
        "'sites' | 'site' | plan | there is no key 'site'",
        "'mbps': 25 | 'mbps': 25, 'mbps': 26 | contacts[0].mbps | given twice",
        "'format': 1 | 'contacts': [] | contacts | given twice",
        "'format': 1 | 'format': 2, 'novelty': 1 | format | only format 1",
        "'mbps': 25 | 'mbps': '25' | contacts[0].mbps | must be a number",
        "'mbps': 25 | 'backMbps': 25 | contacts[0].mbps | missing",
        "'mbps': 25 | 'mbps': 25, 'backMbps': 0 | contacts[0].backMbps | 0 is not from 0.001",
        "'mbps': 25 | 'mbps': 25, 'upMbps': 2 | contacts[0].upMbps | is backMbps",
        "'mbps': 25 | 'mbps': 0 | contacts[0].mbps | 0 is not from 0.001",
        "'mbps': 25 | 'mbps': 1e999 | contacts[0].mbps | is not from",
        "'mbps': 25 | 'mbps': [[[25]]] | contacts[0].mbps | must be a number",
        "'mbps': 25 | 'mbps': 'NaN' | contacts[0].mbps | must be a number",
        "'terminal': 'london' | 'terminal': 5 | contacts[1].terminal | must be a string",
        "'terminal': 'london' | 'terminal': ' ' | contacts[1].terminal | it is empty",
        "'sites': [ | 'sites': {'x': [ | sites | must be a list",
        "'sites': [ | 'sites': [null, | sites[0] | missing",
        "'mbps': 25 | 'mbps': NaN | plan | line 3",
        "'mbps': 25 | 'terminal': 'x' | contacts[0] | either a and b",
        "'addressId': 2 | 'addressId': 2.5 | contacts[1].addressId | not a whole number",
        "'b': 'of:2/1', | `` | contacts[0].b | missing",
        "of:2/1 | of:2 | contacts[0].b | not a port",
        "of:2/1 | s2/1 | contacts[0].b | not a switch's id",
        "of:2/1 | of:^/1 | contacts[0].b | not a switch's id",
        "01:0a | 01:0a/4096 | contacts[1].host | not a MAC address",
        "51.5 | 91 | sites[0].lat | 91 is not from -90 to 90",
        "-0.1} | -0.1}, {'name': 'london'} | sites[1].name | an earlier site",
        "418} | 418}, {'switch': 'of:1'} | orbits[1].switch | an earlier orbit",
        "'sites': [ | 'sites': [7, | sites[0] | must be a JSON object",
        "418}]} | 418}]} {} | plan | something follows",
        "418}]} | 418} | plan | end-of-input",
    })
    void aFaultIsRefusedWithItsEntryAndCause(String good, String bad, String field, String cause) {
        ScmptcpException refusal = assertThrows(ScmptcpException.class, () -> read(bytes(PLAN.replace(good, bad))));

        assertEquals(field, refusal.field(), refusal.getMessage());
        assertTrue(refusal.getMessage().contains(cause), refusal.getMessage());
    }

    @Test
    void theLimitsHoldExactly() {
        byte[] json = bytes(PLAN);
        assertEquals(CONTACTS, PlanFormat.read(new ByteArrayInputStream(json), json.length).plan.contacts());
        for (int limit : List.of(json.length - 1, json.length / 2)) {
            ByteArrayInputStream stream = new ByteArrayInputStream(json);
            assertTrue(assertThrows(ScmptcpException.class, () -> PlanFormat.read(stream, limit))
                    .getMessage().contains("longer than " + limit));
        }

        StringBuilder sites = new StringBuilder("'sites': [");
        for (int i = 1; i < PlanFormat.MAX_PLACES; i++) {
            sites.append("{'name': 's").append(i).append("', 'lat': 0, 'lon': 0},");
        }
        assertEquals(PlanFormat.MAX_PLACES, read(bytes(PLAN.replace("'sites': [", sites))).sites.size());
        Rig.assertRefused(ScmptcpException.Kind.BAD_INPUT, "sites",
                () -> read(bytes(PLAN.replace("'sites': [", sites + "{'name': 's0', 'lat': 0, 'lon': 0},"))));
        Rig.assertRefused(ScmptcpException.Kind.BAD_INPUT, "contacts[1].terminal",
                () -> read(bytes(PLAN.replace("london", "x".repeat(129)))));
        // The list is refused while it is read, and not once it has filled the heap.
        Rig.assertRefused(ScmptcpException.Kind.BAD_INPUT, "sites[" + ContactPlan.MAX_CONTACTS + "]",
                () -> read(bytes("{'sites': [" + "{},".repeat(ContactPlan.MAX_CONTACTS + 1))));
    }

    @Test
    void randomPlansAreReadWhateverTheirZonesAndOrderOfKeys() throws IOException {
        Random random = new Random(7);
        for (int round = 0; round < 100; round++) {
            List<Contact> contacts = new ArrayList<>();
            List<String> entries = new ArrayList<>();
            for (int i = random.nextInt(20); i > 0; i--) {
                List<String> members = new ArrayList<>();
                contacts.add(randomContact(random, i, members));
                Collections.shuffle(members, random);
                entries.add("{" + String.join(",", members) + "}");
            }
            PlanDocument document = read(bytes("{'contacts': [" + String.join(",", entries) + "], 'end': "
                    + time(random, START_MS + DAY_MS) + ", 'start': " + time(random, START_MS) + "}"));

            assertEquals(contacts, document.plan.contacts());
            assertEquals(content(document), content(writtenAndRead(document)));
        }
    }

    private static Contact randomContact(Random random, int number, List<String> members) {
        long fromMs = START_MS + random.nextInt((int) DAY_MS);
        long toMs = fromMs + 1 + random.nextInt(600_000);
        int kbps = 1 + random.nextInt(100_000_000);
        int vlan = random.nextInt(4096);
        members.addAll(List.of("'from': " + time(random, fromMs), "'to': " + time(random, toMs),
                "'mbps': " + kbps / 1000.0));
        boolean access = random.nextBoolean();
        members.addAll(access
                ? List.of("'switch': 'of:1'", String.format("'host': '02:00:00:00:00:%02x/%s'", number, vlan))
                : List.of("'a': 'of:2/" + number + "'", "'b': 'of:1/" + number + "'"));
        return (access ? Contact.access(HostKey.of(0x020000000000L + number, vlan), "of:1", fromMs, toMs)
                : Contact.between(Link.of(Port.of("of:2", number), Port.of("of:1", number)), fromMs, toMs))
                .toBuilder().bps(kbps * 1000.0).build();
    }

    private static String time(Random random, long timeMs) {
        ZoneOffset zone = ZoneOffset.ofTotalSeconds(900 * (random.nextInt(105) - 48));
        return "'" + DateTimeFormatter.ISO_OFFSET_DATE_TIME.format(Instant.ofEpochMilli(timeMs).atOffset(zone)) + "'";
    }

    @Test
    void aDamagedPlanIsRefusedInPrintableWordsOrCanBeStored() throws IOException {
        Random random = new Random(8);
        byte[] likely = bytes("{}[]',:0123456789-+.eZT/\\ \0");
        int refused = 0;
        for (int round = 0; round < 5000; round++) {
            byte[] json = bytes(PLAN);
            for (int i = random.nextInt(3); i >= 0; i--) {
                json[random.nextInt(random.nextInt(8) == 0 ? 4 : json.length)] =
                        random.nextBoolean() ? (byte) random.nextInt() : likely[random.nextInt(likely.length)];
            }
            PlanDocument document;
            try {
                document = read(json);
            } catch (ScmptcpException e) {
                assertTrue((e.field() + e.getMessage()).matches("[ -~]{10,400}"), e.getMessage());
                refused++;
                continue;
            }
            assertEquals(content(document), content(writtenAndRead(document)));
        }
        assertTrue(refused > 4000 && refused < 5000, refused + " were refused");
    }
}
