package org.scmptcp.engine.sflow;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.scmptcp.engine.wire.Address;
import org.scmptcp.engine.wire.Frame;

/**
 * Reads datagrams as "sFlow Version 5" (sflow.org, 2004) defines them.
 *
 * <p>Samples and records of other kinds are skipped by their length, as are bytes after the last field that we
 * know. Time and memory grow only with the datagram's real length, whatever its counts and lengths claim.
 */
public final class SflowDecoder {
    private static final int VERSION = 5;
    private static final int IPV4_AGENT = 1;
    private static final int IPV6_AGENT = 2;
    // A format's upper 20 bits name an enterprise. These are all standard, so those bits are zero.
    private static final int FLOW_SAMPLE = 1;
    private static final int COUNTER_SAMPLE = 2;
    private static final int EXPANDED_FLOW_SAMPLE = 3;
    private static final int EXPANDED_COUNTER_SAMPLE = 4;
    private static final int SAMPLED_HEADER = 1;
    private static final int INTERFACE_COUNTERS = 1;
    private static final int OPENFLOW_PORT = 1004;
    private static final int ETHERNET_HEADER = 1;
    private static final int IPV4_HEADER = 11;
    private static final int IPV6_HEADER = 12;
    private static final long INTERNAL_INTERFACE = 0x3fffffff;
    private static final int MAC_ADDRESSES_BYTES = 12;

    private SflowDecoder() {
    }

    /** Reads the UDP payload that lies at {@code offset}. The result shares nothing with {@code bytes}. */
    public static Datagram decode(byte[] bytes, int offset, int length) throws SflowException {
        Xdr in = new Xdr(bytes, offset, length);
        long version = in.u32();
        if (version != VERSION) {
            throw in.badWord("the version is " + version + ", not " + VERSION);
        }
        Address agent = agent(in);
        long subAgent = in.u32();
        long sequence = in.u32();
        long uptimeMs = in.u32();
        List<InterfaceCounters> counters = new ArrayList<>();
        List<PacketSample> packets = new ArrayList<>();
        for (long left = in.u32(); left > 0; left--) {
            long format = in.u32();
            Xdr sample = in.part("sample");
            if (format == FLOW_SAMPLE || format == EXPANDED_FLOW_SAMPLE) {
                packets.add(flowSample(sample, format == EXPANDED_FLOW_SAMPLE));
            } else if (format == COUNTER_SAMPLE || format == EXPANDED_COUNTER_SAMPLE) {
                counterSample(sample, format == EXPANDED_COUNTER_SAMPLE).ifPresent(counters::add);
            }
        }
        return Datagram.of(agent, subAgent, sequence, uptimeMs, counters, packets);
    }

    private static Address agent(Xdr in) throws SflowException {
        long type = in.u32();
        if (type != IPV4_AGENT && type != IPV6_AGENT) {
            throw in.badWord("the agent's address has type " + type + ", which is neither IPv4 nor IPv6");
        }
        return Address.of(in.bytes(type == IPV4_AGENT ? 4 : 16));
    }

    private static PacketSample flowSample(Xdr in, boolean expanded) throws SflowException {
        in.skipWords(expanded ? 3 : 2); // sequence, source
        long samplingRate = in.u32();
        in.skipWords(2); // pool, drops
        long inIfIndex = ifIndex(in, expanded);
        long outIfIndex = ifIndex(in, expanded);
        long frameBytes = 0;
        byte[] header = {};
        for (long left = in.u32(); left > 0; left--) {
            long format = in.u32();
            Xdr record = in.part("record");
            if (format == SAMPLED_HEADER) {
                long protocol = record.u32();
                frameBytes = record.u32();
                record.skipWords(1); // bytes stripped
                header = asEthernet(protocol, record.part("header").rest());
            }
        }
        return PacketSample.of(samplingRate, inIfIndex, outIfIndex, frameBytes, header);
    }

    /** Only in format 0 is the value an interface. The others give a reason for a drop, or a count of exits. */
    private static long ifIndex(Xdr in, boolean expanded) throws SflowException {
        long first = in.u32();
        long format = expanded ? first : first >>> 30;
        long value = expanded ? in.u32() : first;
        return format == 0 && value != INTERNAL_INTERFACE ? value : PacketSample.NO_INTERFACE;
    }

    private static byte[] asEthernet(long protocol, byte[] header) {
        if (protocol == IPV4_HEADER || protocol == IPV6_HEADER) {
            return ByteBuffer.allocate(MAC_ADDRESSES_BYTES + 2 + header.length).position(MAC_ADDRESSES_BYTES)
                    .putShort((short) (protocol == IPV4_HEADER ? Frame.IPV4 : Frame.IPV6)).put(header).array();
        }
        return protocol == ETHERNET_HEADER ? header : new byte[0];
    }

    private static Optional<InterfaceCounters> counterSample(Xdr in, boolean expanded) throws SflowException {
        long sequence = in.u32();
        in.skipWords(expanded ? 2 : 1); // source
        InterfaceCounters.Builder counters = null;
        OpenFlowPort port = null;
        for (long left = in.u32(); left > 0; left--) {
            long format = in.u32();
            Xdr record = in.part("record");
            if (format == INTERFACE_COUNTERS) {
                counters = interfaceCounters(record);
            } else if (format == OPENFLOW_PORT) {
                port = OpenFlowPort.of(record.u64(), record.u32());
            }
        }
        return counters == null ? Optional.empty()
                : Optional.of(counters.sequence(sequence).openFlowPort(Optional.ofNullable(port)).build());
    }

    private static InterfaceCounters.Builder interfaceCounters(Xdr in) throws SflowException {
        InterfaceCounters.Builder counters = InterfaceCounters.builder().ifIndex(in.u32());
        in.skipWords(5); // type, speed, direction, status
        counters.inOctets(in.u64());
        in.skipWords(6); // the counters of received packets
        return counters.outOctets(in.u64()).outUnicastPackets(counter32(in)).outMulticastPackets(counter32(in))
                .outBroadcastPackets(counter32(in)).outDiscards(counter32(in));
    }

    private static long counter32(Xdr in) throws SflowException {
        long value = in.u32();
        return value == 0xffffffffL ? InterfaceCounters.UNKNOWN : value;
    }
}
