package org.scmptcp.app.audit;

import static java.util.stream.Collectors.toList;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.common.collect.Lists;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.scmptcp.api.AuditEntry;
import org.scmptcp.api.AuditQuery;
import org.scmptcp.api.Caller;

class AuditTrailTest {
    private final Random random = new Random(1);
    @TempDir
    Path folder;

    private static AuditEntry entry(AuditEntry.Kind kind, long timeMs, String detail) {
        boolean refused = kind == AuditEntry.Kind.REFUSAL;
        return AuditEntry.builder().timeMs(timeMs).kind(kind).node("n0").name("drain").detail(AuditLine.plain(detail))
                .frontEnd(Optional.of(Caller.FrontEnd.REST).filter(any -> refused || kind == AuditEntry.Kind.ACTION))
                .failure(Optional.of("no").filter(any -> refused)).build();
    }

    private static AuditEntry action(long timeMs, String detail) {
        return entry(AuditEntry.Kind.ACTION, timeMs, detail);
    }

    private static List<String> details(AuditTrail trail) {
        return Lists.transform(trail.lines(), line -> line.entry.detail());
    }

    @Test
    void nodesEndWithTheSameBoundedTrailInWhateverOrderItComes() throws IOException {
        AuditEntry.Kind[] kinds = AuditEntry.Kind.values();
        List<AuditLine> lines = IntStream.range(0, 9000).mapToObj(at ->
                new AuditLine(at / 2, entry(kinds[random.nextInt(kinds.length)], at, "n" + at))).collect(toList());
        AuditTrail first = new AuditTrail(folder.resolve("a"));
        AuditTrail second = new AuditTrail(folder.resolve("b"));
        Lists.partition(lines, 500).forEach(first::merge);
        Collections.shuffle(lines, random);
        Lists.partition(lines, 700).forEach(second::merge);
        second.merge(first.lines());

        assertEquals(details(first), details(second));
        assertEquals(first.digest(), new AuditTrail(folder.resolve("b")).digest());
        assertEquals(AuditQuery.MAX_LIMIT, first.lines().size());
        assertTrue(Files.readAllLines(folder.resolve("a")).size() <= AuditFile.MAX_LINES);
    }

    @Test
    void neitherAFloodNorAClockThatGoesBackHidesAnAction() {
        AuditTrail trail = new AuditTrail(folder.resolve("a"));
        trail.add(action(5, "first"));
        Stream.of(AuditEntry.Kind.REFUSAL, AuditEntry.Kind.WARNING, AuditEntry.Kind.EVENT).forEach(kind -> trail.merge(
                IntStream.range(10, 1500).mapToObj(at -> new AuditLine(at, entry(kind, at, ""))).collect(toList())));
        trail.add(action(1, "last"));
        assertEquals(List.of(0, 2001), List.of(details(trail).indexOf("first"), details(trail).indexOf("last")));
    }

    @Test
    void anyTextSurvivesItsLineAndNoDamageToALineThrows() {
        for (int round = 0; round < 300; round++) {
            int[] chars = random.ints(random.nextInt(1100), 0, random.nextBoolean() ? 128 : 0x10000).toArray();
            AuditLine line = new AuditLine(1, action(1, new String(chars, 0, chars.length)));
            assertEquals(1, line.text.lines().count());
            assertEquals(line.text, AuditLine.parse(line.text).orElseThrow().text);
            StringBuilder damaged = new StringBuilder(line.text);
            damaged.setCharAt(random.nextInt(100), (char) random.nextInt(128));
            AuditLine.parse(damaged.toString());
        }
    }

    @Test
    void aCrashsHalfLineIsDroppedAndADamagedFileIsKept() throws IOException {
        Path path = folder.resolve("a");
        new AuditTrail(path).add(action(1, "one"));
        Files.writeString(path, "{\"timeMs\": 2, \"ki", StandardOpenOption.APPEND);
        new AuditTrail(path).add(action(3, "two"));
        assertEquals(Optional.empty(), new AuditTrail(path).warning());

        String damaged = "\u0000\n" + Files.readString(path);
        Files.writeString(path, damaged);
        AuditTrail trail = new AuditTrail(path);
        trail.add(action(4, "three"));
        assertEquals(List.of("one", "two", "three"), details(new AuditTrail(path)));
        assertTrue(trail.warning().orElseThrow().problem().contains("line 1 is no entry"));
        assertEquals(damaged, Files.readString(folder.resolve("a.unreadable")));
        Files.delete(folder.resolve("a.unreadable"));
        assertEquals(Optional.empty(), trail.warning());
    }

    @Test
    void whatCouldNotBeWrittenIsWrittenLater() throws IOException {
        AuditTrail trail = new AuditTrail(folder.resolve("config/a"));
        Files.createFile(folder.resolve("config"));
        trail.add(action(1, "one"));
        assertEquals("auditFile", trail.warning().orElseThrow().kind());
        Files.delete(folder.resolve("config"));
        trail.merge(List.of());
        assertEquals(Optional.empty(), trail.warning());
        assertEquals(List.of("one"), details(new AuditTrail(folder.resolve("config/a"))));
    }
}
