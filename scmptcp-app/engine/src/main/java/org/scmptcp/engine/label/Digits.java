package org.scmptcp.engine.label;

import com.google.auto.value.AutoValue;

/** A route, or one port's code, in digits of two bits. They are numbered from the end, and read from the highest. */
@AutoValue
public abstract class Digits {
    public static final Digits NONE = of(0, 0);
    /** So many have room in the destination MAC. */
    public static final int MAX_LOW = 10;
    /** The source MAC takes the others. */
    public static final int MAX = 33;

    static final int BITS = 2;
    static final long LOW_MASK = (1L << BITS * MAX_LOW) - 1;

    public abstract int length();

    /** The lowest {@value #MAX_LOW}. */
    abstract long low();

    abstract long high();

    /** For a length of at most {@value #MAX_LOW}. */
    static Digits of(long value, int length) {
        return new AutoValue_Digits(length, value, 0);
    }

    static Digits zeros(int length) {
        return new AutoValue_Digits(length, 0, 0);
    }

    /** These digits with a port's code before them. */
    public Digits after(Digits code) {
        int shift = BITS * (length() - MAX_LOW);
        return new AutoValue_Digits(length() + code.length(),
                shift < 0 ? low() | code.low() << BITS * length() & LOW_MASK : low(),
                high() | (shift < 0 ? code.low() >>> -shift : code.low() << shift));
    }
}
