package org.scmptcp.engine.label;

import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toMap;

import com.google.auto.value.AutoValue;
import com.google.auto.value.extension.memoized.Memoized;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/**
 * The codes by which labels name one switch's ports. A port keeps its place for as long as it may be a link, so a label
 * means the same whatever links come and go.
 *
 * <p>No frame leaves by the port that it came by. So the digits 0 to 2 name the first three other ports, which is all
 * that a switch with four links needs. Any further port has a long code: one, two or three times the digit 3, and
 * then its number among the ports of that length.
 */
@AutoValue
public abstract class Alphabet {
    public static final Alphabet EMPTY = of(List.of(), Set.of());

    private static final int SHORT_CODES = 3;
    private static final long ESCAPE = 3;
    /** For each length of long code: the digits after its escapes, and the most that may follow it in a label. */
    private static final int[] NUMBER_DIGITS = {2, 4, 7};
    private static final int[] MAX_REST = {Digits.MAX, 15, 3};

    /** As many as there are codes. */
    public static final int MAX_PORTS = SHORT_CODES + IntStream.of(NUMBER_DIGITS).map(Alphabet::numbers).sum();

    /** The ports' numbers, each in its place. */
    public abstract ImmutableList<Long> ports();

    /** Those of them that are up and lead to a switch. Labels are taken from no other port. */
    public abstract ImmutableSet<Long> links();

    public static Alphabet of(List<Long> ports, Set<Long> links) {
        return new AutoValue_Alphabet(ImmutableList.copyOf(ports), ImmutableSet.copyOf(links));
    }

    /**
     * The alphabet for the links that there are now. A new one takes the place of a port that can no longer be one.
     *
     * @param isDown whether a port exists, and has no carrier
     */
    public Alphabet following(Set<Long> links, Predicate<Long> isDown) {
        List<Long> ports = new ArrayList<>(ports());
        Iterator<Long> free = ports().stream().filter(port -> !links.contains(port) && !isDown.test(port)).iterator();
        for (long port : new TreeSet<>(Sets.difference(links, places().keySet()))) {
            if (free.hasNext()) {
                ports.set(places().get(free.next()), port);
            } else if (ports.size() < MAX_PORTS) {
                ports.add(port);
            }
        }
        return of(ports, Sets.intersection(links, new HashSet<>(ports)));
    }

    @Memoized
    Map<Long, Integer> places() {
        return IntStream.range(0, ports().size()).boxed().collect(toMap(ports()::get, place -> place));
    }

    /** The route from this switch on, given that from the next. Empty if it would have more than so many digits. */
    public Optional<Digits> turn(long inPort, long outPort, Digits rest, int maxDigits) {
        int out = places().get(outPort);
        int rank = out < places().get(inPort) ? out : out - 1;
        Digits code = rank < SHORT_CODES ? Digits.of(rank, 1) : longCode(out);
        return rest.length() <= maxRest(code) && rest.length() + code.length() <= maxDigits
                ? Optional.of(rest.after(code)) : Optional.empty();
    }

    /** Each of one digit, which is its index. */
    public List<Digits> shortCodes() {
        return IntStream.range(0, Math.min(SHORT_CODES, ports().size() - 1)).mapToObj(digit -> Digits.of(digit, 1))
                .collect(toList());
    }

    /** The port that the short code with this index names. */
    public long shortPort(long inPort, int index) {
        return ports().get(index < places().get(inPort) ? index : index + 1);
    }

    /** By port. */
    public Map<Long, Digits> longCodes() {
        return ports().size() <= SHORT_CODES + 1 ? Map.of() : Maps.toMap(
                ports().subList(SHORT_CODES, ports().size()), port -> longCode(places().get(port)));
    }

    /** The most digits that may follow a code. A switch has a rule for each number, so rare codes allow fewer. */
    public static int maxRest(Digits code) {
        int escapes = 0;
        while (escapes < NUMBER_DIGITS.length && code.length() > escapes + NUMBER_DIGITS[escapes]) {
            escapes++;
        }
        return Math.min(Digits.MAX - code.length(), MAX_REST[Math.max(0, escapes - 1)]);
    }

    private static Digits longCode(int place) {
        int number = place - SHORT_CODES;
        long escapes = ESCAPE;
        int size = 0;
        for (; number >= numbers(NUMBER_DIGITS[size]); size++) {
            number -= numbers(NUMBER_DIGITS[size]);
            escapes = escapes << Digits.BITS | ESCAPE;
        }
        return Digits.of(escapes << Digits.BITS * NUMBER_DIGITS[size] | number, size + 1 + NUMBER_DIGITS[size]);
    }

    /** Those of so many digits that do not begin with the escape. */
    private static int numbers(int digits) {
        return SHORT_CODES << Digits.BITS * (digits - 1);
    }
}
