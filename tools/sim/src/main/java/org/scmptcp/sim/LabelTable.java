package org.scmptcp.sim;

import java.util.ArrayList;
import java.util.List;
import java.util.function.LongUnaryOperator;
import java.util.stream.Stream;
import org.scmptcp.engine.label.Alphabet;
import org.scmptcp.engine.label.Digits;
import org.scmptcp.engine.label.LabelMatch;

/** The rules by which one switch follows labels. They come from its setup's port codes, as the bundle's do. */
final class LabelTable {
    private final Switch owner;
    private final Alphabet alphabet;
    /** By the digits that a label has left. */
    private final List<List<Code>> codes = new ArrayList<>();

    LabelTable(Switch owner, Alphabet alphabet) {
        this.owner = owner;
        this.alphabet = alphabet;
        Stream.generate(ArrayList<Code>::new).limit(Digits.MAX + 1).forEach(codes::add);
        List<Digits> shortCodes = alphabet.shortCodes();
        for (Digits code : shortCodes) {
            int index = shortCodes.indexOf(code);
            add(code, inPort -> alphabet.shortPort(inPort, index));
        }
        alphabet.longCodes().forEach((port, code) -> add(code, inPort -> port));
    }

    private void add(Digits code, LongUnaryOperator outPort) {
        for (int rest = 0; rest <= Alphabet.maxRest(code); rest++) {
            codes.get(rest + code.length()).add(new Code(LabelMatch.code(code, rest), code.length(), outPort));
        }
    }

    /** Tells whether a port is a link, and so one from which labels are taken. */
    boolean admits(SimPort in) {
        return alphabet.links().contains(in.port.number());
    }

    /** For a label that has digits left. */
    Hop follow(SimPort in, Header header) {
        for (Code code : codes.get(header.digitsLeft())) {
            if (header.matches(code.match)) {
                return Hop.labelled(owner.simPort(code.outPort.applyAsLong(in.port.number())),
                        header.afterReading(code.digits));
            }
        }
        return Hop.DROPPED;
    }

    /** As a switch has them: one for each link, for each code at each position, and for each turn. */
    int size() {
        return alphabet.links().size() + codes.stream().mapToInt(List::size).sum()
                + alphabet.ports().size() * alphabet.shortCodes().size();
    }

    private static final class Code {
        final LabelMatch match;
        final int digits;
        /** Given the port by which the frame came. */
        final LongUnaryOperator outPort;

        Code(LabelMatch match, int digits, LongUnaryOperator outPort) {
            this.match = match;
            this.digits = digits;
            this.outPort = outPort;
        }
    }
}
