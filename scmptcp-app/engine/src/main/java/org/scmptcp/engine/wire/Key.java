package org.scmptcp.engine.wire;

import com.google.common.hash.HashFunction;
import com.google.common.hash.Hashing;
import com.google.common.primitives.Ints;
import com.google.common.primitives.Longs;

/** One end's MPTCP key. Whoever has both can join the connection, so it never prints. */
public final class Key {
    private final long secret;

    public Key(long secret) {
        this.secret = secret;
    }

    public long secret() {
        return secret;
    }

    /** The token by which joins name the key's holder: the top 32 bits of the version's hash. */
    @SuppressWarnings("deprecation") // RFC 6824 prescribes SHA-1.
    public int token(Version version) {
        HashFunction hash = version == Version.V0 ? Hashing.sha1() : Hashing.sha256();
        return Ints.fromByteArray(hash.hashBytes(Longs.toByteArray(secret)).asBytes());
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof Key && secret == ((Key) other).secret;
    }

    @Override
    public int hashCode() {
        return Long.hashCode(secret);
    }

    @Override
    public String toString() {
        return "(secret)";
    }
}
