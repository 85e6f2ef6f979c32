package org.scmptcp.runtime.link;

import java.util.Optional;
import org.onlab.packet.ChassisId;
import org.onlab.packet.Ethernet;
import org.onlab.packet.MacAddress;
import org.onlab.packet.ONOSLLDP;
import org.onosproject.net.ConnectPoint;
import org.onosproject.net.DeviceId;
import org.onosproject.net.PortNumber;
import org.scmptcp.runtime.OpenFlowIds;

/** Writes and reads ONOS's LLDP probes. They are signed and dated, so that a host cannot invent a link. */
final class Probes {
    /** Longer than stock ONOS's one second, which the full queue of a slow link can exceed. */
    private static final long MAX_TRANSIT_MS = 5_000;
    private static final MacAddress SOURCE = MacAddress.valueOf("02:eb:00:00:00:01");

    private final String secret;

    Probes(String secret) {
        this.secret = secret;
    }

    byte[] write(ConnectPoint from) {
        ChassisId chassis = new ChassisId(OpenFlowIds.dpid(from.deviceId()).value());
        return new Ethernet()
                .setDestinationMACAddress(MacAddress.ONOS_LLDP)
                .setSourceMACAddress(SOURCE)
                .setEtherType(Ethernet.TYPE_LLDP)
                .setPad(true)
                .setPayload(ONOSLLDP.onosSecureLLDP(
                        from.deviceId().toString(), chassis, (int) from.port().toLong(), secret))
                .serialize();
    }

    /** Returns the port that sent the frame, if it is a fresh probe of ours. */
    Optional<ConnectPoint> sender(Ethernet frame) {
        try {
            return Optional.ofNullable(ONOSLLDP.parseONOSLLDP(frame))
                    .filter(probe -> ONOSLLDP.verify(probe, secret, MAX_TRANSIT_MS))
                    .map(probe -> new ConnectPoint(
                            DeviceId.deviceId(probe.getDeviceString()), PortNumber.portNumber(probe.getPort())));
        } catch (RuntimeException e) {
            // ONOS's accessors assume that every field is present and well formed.
            return Optional.empty();
        }
    }
}
