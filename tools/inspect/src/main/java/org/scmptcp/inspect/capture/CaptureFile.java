package org.scmptcp.inspect.capture;

import java.io.InputStream;
import java.util.Map;
import java.util.function.Consumer;
import org.scmptcp.engine.sflow.Datagram;
import org.scmptcp.engine.sflow.SflowDecoder;
import org.scmptcp.engine.sflow.SflowException;

/** Tells a file's format from its first bytes, and reads it once from start to end. */
public final class CaptureFile {
    /** Is told what a file holds. */
    public interface Listener {
        void packet(IpPacket packet);

        /** The whole file is this one datagram. */
        void bareDatagram(Datagram datagram);

        void warn(String warning);
    }

    private static final int SFLOW_VERSION = 5;
    private static final int MAX_DATAGRAM_BYTES = 65_535;
    private static final Map<Integer, String> OTHER_COMPRESSIONS =
            Map.of(0x28b52ffd, "zstd", 0xfd377a58, "xz", 0x04224d18, "lz4", 0x425a6839, "bzip2");

    private final Listener listener;
    private long packets;
    private long skipped;
    private int skippedLinkType;

    private CaptureFile(Listener listener) {
        this.listener = listener;
    }

    /**
     * Returns the number of packets. Whatever stops the reading after a sound header is only a warning.
     *
     * @throws CaptureException if the file is empty, or is not a capture that we can read
     */
    public static long read(InputStream file, Listener listener) throws CaptureException {
        Input in = new Input(file);
        if (!in.has(1)) {
            throw in.error(0, "the file is empty");
        }
        int magic = in.has(4) ? in.magic(0) : 0;
        if (magic == SFLOW_VERSION) {
            listener.bareDatagram(datagram(in));
            return 1;
        }
        if (magic != Pcapng.SECTION && !Pcap.beginsWith(magic)) {
            throw in.error(0, OTHER_COMPRESSIONS.containsKey(magic)
                    ? "the file is compressed with " + OTHER_COMPRESSIONS.get(magic) + "; only gzip is read"
                    : "this is not a pcap file, a pcapng file or an sFlow datagram");
        }
        return new CaptureFile(listener).readPackets(magic == Pcapng.SECTION ? new Pcapng(in) : new Pcap(in));
    }

    private static Datagram datagram(Input in) throws CaptureException {
        if (in.has(MAX_DATAGRAM_BYTES + 1)) {
            throw in.error(MAX_DATAGRAM_BYTES, "the file begins like an sFlow datagram, but is too long for one");
        }
        try {
            return SflowDecoder.decode(in.copy(0, in.available()), 0, in.available());
        } catch (SflowException e) {
            throw new CaptureException(e);
        }
    }

    private long readPackets(Format format) throws CaptureException {
        Consumer<Captured> deliver = packet -> Framing.unwrap(packet).ifPresent(listener::packet);
        Interleaver interleaver = new Interleaver(deliver);
        try {
            for (Captured packet = format.next(1); packet != null; packet = format.next(packets + 1)) {
                packets++;
                if (!Framing.isKnown(packet.linkType)) {
                    skipped++;
                    skippedLinkType = packet.linkType;
                } else if (format.interfaces() > 1) {
                    interleaver.add(packet);
                } else {
                    interleaver.flush();
                    deliver.accept(packet);
                }
            }
        } catch (CaptureException e) {
            listener.warn(e.getMessage() + "; packets read before that: " + packets);
        }
        interleaver.flush();
        if (skipped > 0 && skipped == packets) {
            throw new CaptureException(0, "no packet can be read: " + Framing.describeUnknown(skippedLinkType));
        } else if (skipped > 0) {
            listener.warn(Framing.describeUnknown(skippedLinkType) + "; packets skipped: " + skipped);
        }
        return packets;
    }
}
