package org.scmptcp.app.pipeline;

import static org.scmptcp.app.runtime.Translation.vlanId;

import org.onlab.packet.MacAddress;
import org.onosproject.net.flow.TrafficTreatment;
import org.scmptcp.engine.label.Label;
import org.scmptcp.engine.topology.HostKey;
import org.scmptcp.engine.wire.Frame;

/** The actions that put a label on a frame and take it off. */
final class Labelling {
    private Labelling() {
    }

    /** For a frame without a label. An untagged one gets a tag, and any other keeps its priority bits. */
    static TrafficTreatment.Builder put(TrafficTreatment.Builder treatment, Label label) {
        return write(label.vlan() == Frame.UNTAGGED ? treatment.pushVlan() : treatment, label);
    }

    /** For a frame that has one. */
    static TrafficTreatment.Builder write(TrafficTreatment.Builder treatment, Label label) {
        treatment.setVlanId(vlanId(label.vid())).setEthDst(MacAddress.valueOf(label.dstMac()));
        label.srcMac().ifPresent(mac -> treatment.setEthSrc(MacAddress.valueOf(mac)));
        return treatment;
    }

    /** It leaves the source address as it is. */
    static TrafficTreatment.Builder takeOff(TrafficTreatment.Builder treatment, HostKey host) {
        return (host.vlan() == Frame.UNTAGGED
                ? treatment.popVlan() : treatment.setVlanId(vlanId(host.vlan())))
                .setEthDst(MacAddress.valueOf(host.mac()));
    }
}
