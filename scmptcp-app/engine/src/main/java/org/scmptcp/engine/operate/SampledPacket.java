package org.scmptcp.engine.operate;

import com.google.auto.value.AutoValue;
import java.util.Optional;
import org.scmptcp.engine.wire.Tuple;

/** One packet that sFlow sampled as it came from a host. */
@AutoValue
public abstract class SampledPacket {
    /** What its headers show. */
    public enum Kind { MPTCP, OTHER_TCP, OTHER, CUT_SHORT }

    public abstract long atMs();

    public abstract Kind kind();

    /** Canonical. Empty unless it is TCP. */
    public abstract Optional<Tuple> tuple();

    /** What it stands for. */
    public abstract long bytes();

    public abstract long samplingRate();

    /** The token of its connection, if that is known. */
    public abstract Optional<Integer> token();

    public static SampledPacket of(long atMs, Kind kind, Optional<Tuple> tuple, long bytes, long samplingRate,
            Optional<Integer> token) {
        return new AutoValue_SampledPacket(atMs, kind, tuple, bytes, samplingRate, token);
    }
}
