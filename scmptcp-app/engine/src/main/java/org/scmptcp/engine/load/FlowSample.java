package org.scmptcp.engine.load;

import java.util.Optional;
import org.scmptcp.engine.topology.Port;

/** One packet that a switch sampled. */
public final class FlowSample {
    private final Optional<Port> inPort;
    private final Optional<Port> outPort;
    private final byte[] header;
    private final long representedBytes;
    private final long samplingRate;

    /**
     * Makes a sample.
     *
     * @param header the start of the packet, as an Ethernet frame
     * @param representedBytes the packet's whole length times the sampling rate
     */
    public FlowSample(Optional<Port> inPort, Optional<Port> outPort, byte[] header, long representedBytes) {
        this(inPort, outPort, header, representedBytes, 0);
    }

    public FlowSample(
            Optional<Port> inPort, Optional<Port> outPort, byte[] header, long representedBytes, long samplingRate) {
        this.samplingRate = samplingRate;
        this.inPort = inPort;
        this.outPort = outPort;
        this.header = header;
        this.representedBytes = representedBytes;
    }

    public Optional<Port> inPort() {
        return inPort;
    }

    public Optional<Port> outPort() {
        return outPort;
    }

    public byte[] header() {
        return header;
    }

    /** One packet in this many is sampled, or 0 if that is not known. */
    public long samplingRate() {
        return samplingRate;
    }

    public long representedBytes() {
        return representedBytes;
    }
}
