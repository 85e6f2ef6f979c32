package org.scmptcp.engine.settings;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.auto.value.AutoValue;
import com.google.common.net.InetAddresses;
import org.scmptcp.engine.wire.Address;

/** A range of IPv4 or IPv6 addresses. */
@AutoValue
public abstract class Prefix {
    public abstract Address address();

    public abstract int bits();

    public static Prefix of(Address address, int bits) {
        return new AutoValue_Prefix(address, bits);
    }

    /** Parses {@code 10.1.0.0/16}, or a lone address. */
    static Prefix parse(String text) {
        String[] parts = text.split("/", 2);
        checkArgument(InetAddresses.isInetAddress(parts[0]), "%s is not an IP address", Setting.quote(parts[0]));
        Address address = Address.parse(parts[0]);
        int maxBits = address.bytes().length * 8;
        return of(address, parts.length == 1 ? maxBits : Setting.parseInteger(parts[1], 0, maxBits));
    }

    public boolean contains(Address other) {
        return address().sharesPrefix(other, bits());
    }
}
