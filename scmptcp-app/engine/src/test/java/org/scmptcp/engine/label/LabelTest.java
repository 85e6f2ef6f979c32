package org.scmptcp.engine.label;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.common.collect.Iterables;
import com.google.common.collect.Sets;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.scmptcp.engine.fake.Frames;
import org.scmptcp.engine.fake.Header;
import org.scmptcp.engine.wire.DefectException;
import org.scmptcp.engine.wire.Frame;

/** Seeded properties of codes and labels. */
class LabelTest {
    private static final long HOST_MAC = 0x00163e0000aaL;
    private static final int[] DEGREES = {2, 3, 4, 5, 6, 15, 16, 207, 208, 1000, 9999};

    private final Random random = new Random(17);

    /** Its ports' numbers are not their places. */
    private static Alphabet alphabet(int degree) {
        return Alphabet.EMPTY.following(LongStream.range(0, degree).map(place -> 7 + 3 * place).boxed()
                .collect(toSet()), port -> false);
    }

    /** From the highest. */
    private static String text(Digits digits) {
        return IntStream.range(0, digits.length()).map(i -> digits.length() - 1 - i).mapToObj(at -> Long.toString(
                (at < Digits.MAX_LOW ? digits.low() >> 2 * at : digits.high() >> 2 * (at - Digits.MAX_LOW)) & 3))
                .collect(joining());
    }

    private static Digits code(Alphabet alphabet, long in, long out) {
        return alphabet.turn(in, out, Digits.NONE, Digits.MAX).orElseThrow();
    }

    private static Header header(Label label) {
        return Header.of(Frames.ethernet(HOST_MAC, HOST_MAC, Frame.UNTAGGED, 0, new byte[4])).with(label);
    }

    private Digits anyDigits(int length) {
        Digits digits = Digits.NONE;
        while (digits.length() < length) {
            digits = digits.after(Digits.of(random.nextInt(4), 1));
        }
        return digits;
    }

    @Test
    void codeGoesBeforeTheOtherDigitsAtAnyPosition() {
        for (int rest = 0; rest < Digits.MAX; rest++) {
            for (int length = 1; length <= Math.min(Digits.MAX_LOW, Digits.MAX - rest); length++) {
                Digits tail = anyDigits(rest);
                Digits code = anyDigits(length);
                assertEquals(text(code) + text(tail), text(tail.after(code)));
                assertEquals(0, tail.after(code).low() >>> 2 * Digits.MAX_LOW);
            }
        }
    }

    @Test
    void codesFromOnePortArePrefixFreeAndAsShortAsTheDesignSays() {
        for (int degree : DEGREES) {
            Alphabet alphabet = alphabet(degree);
            for (int in : new TreeSet<>(List.of(0, 1, 2 % degree, 3 % degree, random.nextInt(degree), degree - 1))) {
                List<String> codes = new ArrayList<>();
                IntStream.range(0, degree).filter(out -> out != in).forEach(out -> {
                    Digits code = code(alphabet, alphabet.ports().get(in), alphabet.ports().get(out));
                    assertEquals(codes.size() < 3 ? 1 : out < 15 ? 3 : out < 207 ? 6 : 10, code.length());
                    codes.add(text(code));
                });
                Collections.sort(codes);
                IntStream.range(1, codes.size()).forEach(
                        i -> assertFalse(codes.get(i).startsWith(codes.get(i - 1)), () -> codes.get(i)));
            }
        }
    }

    /** Of all the rules that a switch has for its codes, exactly one must match. */
    @Test
    void switchesOfAnyDegreeReadTheRouteThatWasWritten() {
        List<Alphabet> alphabets = IntStream.of(DEGREES).mapToObj(LabelTest::alphabet).collect(toList());
        Map<Alphabet, Map<Long, Digits>> longCodes = new IdentityHashMap<>();
        for (int run = 0; run < 150; run++) {
            Deque<Consumer<Header>> readers = new ArrayDeque<>();
            for (Optional<Digits> route = Optional.of(Digits.NONE); route.isPresent();) {
                Digits rest = route.get();
                Alphabet alphabet = alphabets.get(random.nextInt(1 + random.nextInt(DEGREES.length)));
                int degree = alphabet.ports().size();
                int from = random.nextInt(degree);
                long in = alphabet.ports().get(from);
                long out = alphabet.ports().get((from + 1 + random.nextInt(degree - 1)) % degree);
                route = alphabet.turn(in, out, rest, Digits.MAX);
                if (route.isEmpty()) {
                    Header written = header(Label.of(Label.Kind.STEERED, 7, 1 + random.nextInt(4095), rest));
                    readers.forEach(reader -> reader.accept(written));
                }
                int left = route.map(Digits::length).orElse(0);
                readers.push(written -> assertEquals(List.of(List.of(out, (long) rest.length())), read(alphabet,
                        longCodes.computeIfAbsent(alphabet, Alphabet::longCodes), in, written, left)));
            }
        }
    }

    /** The port and the digits that remain, by each rule that matches. */
    private static List<List<Long>> read(
            Alphabet alphabet, Map<Long, Digits> longCodes, long in, Header written, int left) {
        Header header = written.in(Label.ARRIVED_VID + left);
        List<List<Long>> found = new ArrayList<>();
        BiConsumer<Long, Digits> rule = (port, code) -> {
            int rest = left - code.length();
            if (rest >= 0 && rest <= Alphabet.maxRest(code) && header.matches(LabelMatch.code(code, rest))) {
                found.add(List.of(port, (long) rest));
            }
        };
        longCodes.forEach(rule);
        List<Digits> codes = alphabet.shortCodes();
        IntStream.range(0, codes.size()).forEach(index -> rule.accept(alphabet.shortPort(in, index), codes.get(index)));
        return found;
    }

    @Test
    void codesKeepTheirMeaningAsLinksComeAndGo() {
        Alphabet alphabet = Alphabet.EMPTY;
        Set<Long> links = new HashSet<>();
        Set<Long> down = new HashSet<>();
        int most = 0;
        for (int step = 0; step < 1500; step++) {
            long port = random.nextInt(25);
            Set<Long> kept = Set.copyOf(Sets.filter(Sets.union(links, down), other -> other != port));
            links.remove(port);
            down.remove(port);
            // Otherwise it leads to a host.
            List.of(links, links, down, new HashSet<Long>()).get(random.nextInt(4)).add(port);
            Alphabet before = alphabet;
            alphabet = before.following(links, down::contains);

            assertEquals(links, alphabet.links());
            List<Long> named = before.ports().stream().filter(kept::contains).collect(toList());
            for (int i = 1; i < named.size(); i++) {
                long in = named.get(random.nextInt(i));
                assertEquals(code(before, in, named.get(i)), code(alphabet, in, named.get(i)));
                assertEquals(code(before, named.get(i), in), code(alphabet, named.get(i), in));
            }
            most = Math.max(most, links.size() + down.size());
            assertTrue(alphabet.ports().size() <= most, "free places are used again");
        }
    }

    @Test
    void portsBeyondTheLastCodeAreNoLinks() {
        Alphabet full = alphabet(Alphabet.MAX_PORTS + 5);
        assertEquals(List.of(12_495, 12_495), List.of(full.ports().size(), full.links().size()));
        assertEquals("3332333333", text(code(full, 7, Iterables.getLast(full.ports()))));
    }

    @Test
    void labelHasTheBitsThatTheDesignGives() {
        Digits route = Digits.of(0b11_00_01, 3).after(Digits.of(0x2aa, 9));
        Label label = Label.of(Label.Kind.RELAYED_LOW, 0xabc, 0x123, route);

        assertEquals(List.of(4052, 0xaabc_1230_aab1L, OptionalLong.of(0x0200_0000_0000L)),
                List.of(label.vid(), label.dstMac(), label.srcMac()));
    }

    @Test
    void labelIsLocalUnicastNamesItsHostAndSparesTheSourceIfItCan() throws DefectException {
        for (int run = 0; run < 3000; run++) {
            int vlan = random.nextInt(4) == 0 ? Frame.UNTAGGED : random.nextInt(Label.NO_VLAN);
            int id = random.nextInt(Label.MAX_HOST_ID + 1);
            Label.Kind kind = Label.Kind.values()[random.nextInt(4)];
            Label label = Label.of(kind, vlan, id, anyDigits(random.nextInt(Digits.MAX + 1)));
            byte[] own = Frames.ethernet(HOST_MAC, HOST_MAC + 1, vlan, 0x88b5, new byte[46]);
            Frame frame = Frame.parse(label.onto(Frame.parse(own)));

            assertArrayEquals(header(label).onto(own), frame.bytes());
            assertEquals(2, frame.bytes()[0] & 3);
            assertTrue(label.route().length() > 10 ? (frame.bytes()[6] & 3) == 2 : frame.srcMac() == HOST_MAC);
            assertEquals(Optional.of(Label.of(kind, vlan, id, Digits.NONE)), Label.on(frame));
            Header arrived = header(label).in(Label.ARRIVED_VID);
            assertEquals(List.of(true, kind.ordinal() < 2, false, false, false), Stream.of(
                    LabelMatch.arrived(kind, vlan, id), LabelMatch.arrived(vlan, id),
                    LabelMatch.arrived(Label.Kind.values()[kind.ordinal() ^ 1], vlan, id),
                    LabelMatch.arrived(kind, vlan ^ 1 << random.nextInt(12), id),
                    LabelMatch.arrived(kind, vlan, id ^ 1 << random.nextInt(12)))
                    .map(arrived::matches).collect(toList()));
        }
    }
}
