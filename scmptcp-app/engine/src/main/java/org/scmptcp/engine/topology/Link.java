package org.scmptcp.engine.topology;

import com.google.auto.value.AutoValue;
import com.google.auto.value.extension.memoized.Memoized;

/** One direction of a link between two switches. */
@AutoValue
public abstract class Link {
    /** Made when it is first asked for. Every walk back along a route wants it, and its hash. */
    private Link reversed;

    public abstract Port src();

    public abstract Port dst();

    public static Link of(Port src, Port dst) {
        return new AutoValue_Link(src, dst);
    }

    public Link reversed() {
        Link known = reversed;
        if (known == null) {
            known = of(dst(), src());
            known.reversed = this;
            reversed = known;
        }
        return known;
    }

    @Memoized
    @Override
    public abstract int hashCode();

    /** The same link from its lower port, so that both directions have one name. */
    @Memoized
    public Link canonical() {
        return src().compareTo(dst()) <= 0 ? this : reversed();
    }

    @Override
    public final String toString() {
        return src() + "-" + dst();
    }
}
