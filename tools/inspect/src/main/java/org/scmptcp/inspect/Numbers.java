package org.scmptcp.inspect;

/** One end's sequence numbers, as far as its own segments and the other end's acknowledgements show them. */
final class Numbers {
    /** RFC 7323's limit. Nothing is further out of date, or further ahead. */
    static final int MAX_WINDOW = 1 << 30;

    private boolean known;
    private int next;
    /** How many numbers before the next are this flow's. */
    private int used;
    /** How many of those the other end may still expect. */
    private int unacknowledged;

    /** Tells whether a number lies between another and the given count after it. */
    static boolean isWithin(int number, int first, int count) {
        return Integer.compareUnsigned(number - first, count) <= 0;
    }

    /** Notes the number of its SYN. If an earlier one differs, either may count, and the result is false. */
    boolean begin(int synSeq) {
        if (!known) {
            known = true;
            next = synSeq + 1;
            used = 0;
            unacknowledged = 0;
        } else if (!fits(synSeq + 1, 0, 0)) {
            known = false;
        }
        return known;
    }

    /** Notes that it has used the numbers before the given one. */
    void reach(int number) {
        if (!known) {
            jumpTo(number);
        } else if (number - next > 0) {
            used = (int) Math.min(MAX_WINDOW, (long) used + (number - next));
            unacknowledged = (int) Math.min(MAX_WINDOW, (long) unacknowledged + (number - next));
            next = number;
        }
    }

    void acknowledge(int number) {
        reach(number);
        unacknowledged = Math.min(unacknowledged, next - number);
    }

    /** Takes it up in mid-stream. */
    void jumpTo(int number) {
        known = true;
        next = number;
        used = MAX_WINDOW;
        unacknowledged = MAX_WINDOW;
    }

    /** Tells whether a number is one of this flow's so far, or no further than given before or after those. */
    boolean fits(int number, int before, int after) {
        return !known || isWithin(number, next - used - before, before + used + after);
    }

    /** Tells whether the other end may expect a number next, or one no further than given before or after. */
    boolean mayBeExpected(int number, int before, int after) {
        return !known || isWithin(number, next - unacknowledged - before, before + unacknowledged + after);
    }
}
