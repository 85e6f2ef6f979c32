package org.scmptcp.app.pipeline;

import static org.scmptcp.app.runtime.Translation.vlanId;

import com.google.common.collect.Maps;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.onlab.packet.Ethernet;
import org.onlab.packet.MacAddress;
import org.onosproject.net.flow.TrafficSelector;
import org.scmptcp.engine.label.Digits;
import org.scmptcp.engine.label.Label;
import org.scmptcp.engine.wire.Frame;

/**
 * The frames that try what a link carries. The far switch sends them to the controller from {@link Table#ARRIVE}. No
 * host's frame gets there like one, since no host has the labelled ones' id, and the others stay on their link.
 */
public enum Probe {
    FULL_LABELLED(true, true),
    FULL_BARE(true, false),
    SHORT_LABELLED(false, true),
    SHORT_BARE(false, false);

    /** A packet of 1,500 bytes with a label, without the frame's checksum. */
    public static final int FULL_BYTES = 1518;

    private static final int SHORT_BYTES = 64;
    private static final int TAG_BYTES = 4;
    /** IEEE 802's first for local experiments. */
    private static final short ETHER_TYPE = (short) 0x88b5;
    private static final Label LABEL = Label.of(Label.Kind.RELAYED_HIGH, Frame.UNTAGGED, 0, Digits.NONE);
    private static final MacAddress LINK_LOCAL = MacAddress.valueOf("01:80:c2:00:00:0e");
    private static final MacAddress SOURCE = MacAddress.valueOf("0e:5c:7c:b0:88:b5");
    private static final Map<Probe, byte[]> FRAMES = Maps.toMap(List.of(values()), Probe::write);

    private final boolean full;
    private final boolean labelled;

    Probe(boolean full, boolean labelled) {
        this.full = full;
        this.labelled = labelled;
    }

    /** A probe that was cut short or changed on its way is none. */
    public static Optional<Probe> in(ByteBuffer frame) {
        return Stream.of(values()).filter(probe -> ByteBuffer.wrap(probe.frame()).equals(frame)).findAny();
    }

    /** It is shared, and must not be changed. */
    public byte[] frame() {
        return FRAMES.get(this);
    }

    /** Between them, they match every probe. */
    static Stream<TrafficSelector.Builder> matches() {
        return Stream.of(Matches.all().matchEthDst(LINK_LOCAL),
                Matches.all().matchEthDst(MacAddress.valueOf(LABEL.dstMac())).matchVlanId(vlanId(LABEL.vid())))
                .map(match -> match.matchEthType(ETHER_TYPE));
    }

    private byte[] write() {
        ByteBuffer out = ByteBuffer.allocate((full ? FULL_BYTES : SHORT_BYTES) - (labelled ? 0 : TAG_BYTES));
        out.put((labelled ? MacAddress.valueOf(LABEL.dstMac()) : LINK_LOCAL).toBytes()).put(SOURCE.toBytes());
        if (labelled) {
            out.putShort(Ethernet.TYPE_VLAN).putShort((short) LABEL.vid());
        }
        return out.putShort(ETHER_TYPE).array();
    }
}
