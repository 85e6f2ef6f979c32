package org.scmptcp.sim;

/** A link's two capacities, as a switch's port sees them: that of the link's first switch, or of a host's. */
final class Rates {
    final double outMbps;
    final double inMbps;

    /** The second is null where both directions are alike. */
    Rates(double outMbps, Double inMbps) {
        this.outMbps = outMbps;
        this.inMbps = inMbps == null ? outMbps : inMbps;
    }

    Rates times(double factor) {
        return new Rates(outMbps * factor, inMbps * factor);
    }

    Rates plus(Rates other) {
        return new Rates(outMbps + other.outMbps, inMbps + other.inMbps);
    }
}
