package org.scmptcp.inspect;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.scmptcp.engine.sflow.Datagram;
import org.scmptcp.engine.sflow.SflowDecoder;
import org.scmptcp.engine.sflow.SflowException;
import org.scmptcp.engine.wire.Defect;
import org.scmptcp.engine.wire.DefectException;
import org.scmptcp.engine.wire.Frame;
import org.scmptcp.engine.wire.IpHeader;
import org.scmptcp.inspect.capture.CaptureException;
import org.scmptcp.inspect.capture.CaptureFile;
import org.scmptcp.inspect.capture.IpPacket;
import org.scmptcp.inspect.report.Report;

/** One pass over one file: TCP goes to its flows, and UDP to the sFlow decoder. */
final class Inspection implements CaptureFile.Listener {
    private static final int TCP = 6;
    private static final int UDP = 17;
    private static final int UDP_HEADER_BYTES = 8;
    private static final int SFLOW_PORT = 6343;
    private static final int SFLOW_VERSION = 5;

    private final Findings findings;
    private final Flows flows;
    private final List<String> warnings = new ArrayList<>();
    /** By a fixed text for each kind of trouble: the first packet that had it, and how many did. */
    private final Map<String, long[]> troubles = new LinkedHashMap<>();
    private long tcpSegments;
    private long sflowDatagrams;
    private long flowSamples;

    private Inspection(Report report, Filter filter, int maxFlows) {
        findings = new Findings(report, filter);
        flows = new Flows(maxFlows, findings,
                packet -> note(packet, "segments skipped because their numbers or flags do not fit their flow"));
    }

    /** Adds the file's findings to the report, and returns its summary. */
    static ObjectNode run(InputStream file, Report report, Filter filter, int maxFlows) throws CaptureException {
        Inspection inspection = new Inspection(report, filter, maxFlows);
        return inspection.finish(CaptureFile.read(file, inspection));
    }

    private ObjectNode finish(long packets) {
        flows.finish();
        troubles.forEach((trouble, tally) -> warn(trouble + ": " + tally[1] + ", the first in packet " + tally[0]));
        if (flows.givenUp() > 0) {
            warn("open flows reported early, to stay within --max-flows: " + flows.givenUp());
        }
        ObjectNode summary = JsonNodeFactory.instance.objectNode().put("packets", packets)
                .put("tcpSegments", tcpSegments).put("sflowDatagrams", sflowDatagrams).put("flowSamples", flowSamples);
        warnings.forEach(summary.putArray("warnings")::add);
        return summary;
    }

    @Override
    public void packet(IpPacket packet) {
        try {
            IpHeader ip = IpHeader.parse(Frame.parse(packet.frame));
            if (ip.protocol == TCP) {
                tcp(new Sighting(packet, ip));
            } else if (ip.protocol == UDP) {
                udp(packet, ip);
            }
        } catch (DefectException e) {
            note(packet.number, e.defect() == Defect.TRUNCATED ? "packets skipped because their headers are cut off"
                    : e.defect() == Defect.FRAGMENT ? "IP fragments skipped"
                    : "packets skipped because their headers are malformed");
        }
    }

    private void tcp(Sighting seen) {
        tcpSegments++;
        if (seen.optionsCut) {
            note(seen.number, "segments whose TCP options the snap length cut off");
        } else if (seen.isMalformed()) {
            note(seen.number, "segments with a malformed TCP option");
        }
        flows.add(seen);
    }

    /** Agents can send to any port, so what decodes is sFlow. What does not is a fault only on sFlow's own port. */
    private void udp(IpPacket packet, IpHeader ip) {
        ByteBuffer bytes = ByteBuffer.wrap(packet.frame);
        int start = ip.payloadOffset + UDP_HEADER_BYTES;
        int length = Math.min(ip.end, packet.frame.length) - start;
        if (length < 0) {
            return;
        }
        boolean usualPort = bytes.getChar(ip.payloadOffset + 2) == SFLOW_PORT;
        try {
            if (usualPort || length >= 4 && bytes.getInt(start) == SFLOW_VERSION) {
                add(packet.number, packet.timeUs, SflowDecoder.decode(packet.frame, start, length));
            }
        } catch (SflowException e) {
            if (usualPort) {
                note(packet.number, ip.end > packet.frame.length ? "sFlow datagrams that the snap length cut off"
                        : "datagrams to sFlow's port that are not sound sFlow v5");
            }
        }
    }

    @Override
    public void bareDatagram(Datagram datagram) {
        add(1, null, datagram);
    }

    private void add(long packet, Long timeUs, Datagram datagram) {
        sflowDatagrams++;
        flowSamples += datagram.flowSamples().size();
        findings.counters(packet, timeUs, datagram);
    }

    @Override
    public void warn(String warning) {
        warnings.add(warning);
    }

    private void note(long packet, String trouble) {
        long[] tally = troubles.computeIfAbsent(trouble, key -> new long[] {packet, 0});
        tally[0] = Math.min(tally[0], packet);
        tally[1]++;
    }
}
