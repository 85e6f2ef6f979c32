package org.scmptcp.runtime.flow;

import org.onlab.packet.VlanId;
import org.onosproject.net.flow.instructions.Instruction;
import org.onosproject.net.flow.instructions.Instructions;
import org.onosproject.net.flow.instructions.Instructions.ExtensionInstructionWrapper;
import org.onosproject.net.flow.instructions.Instructions.OutputInstruction;
import org.onosproject.net.flow.instructions.L2ModificationInstruction;
import org.onosproject.net.flow.instructions.L2ModificationInstruction.ModEtherInstruction;
import org.onosproject.net.flow.instructions.L2ModificationInstruction.ModVlanHeaderInstruction;
import org.onosproject.net.flow.instructions.L2ModificationInstruction.ModVlanIdInstruction;
import org.projectfloodlight.openflow.protocol.OFFactory;
import org.projectfloodlight.openflow.protocol.action.OFAction;
import org.projectfloodlight.openflow.protocol.action.OFActionOutput;
import org.projectfloodlight.openflow.protocol.action.OFActionPushVlan;
import org.projectfloodlight.openflow.protocol.action.OFActionSetField;
import org.projectfloodlight.openflow.protocol.oxm.OFOxm;
import org.projectfloodlight.openflow.protocol.oxm.OFOxmEthDst;
import org.projectfloodlight.openflow.protocol.oxm.OFOxmEthSrc;
import org.projectfloodlight.openflow.protocol.oxm.OFOxmVlanVid;
import org.projectfloodlight.openflow.types.EthType;
import org.projectfloodlight.openflow.types.OFVlanVidMatch;
import org.scmptcp.runtime.OpenFlowIds;

/** Translates one action to OpenFlow and back, or throws {@link UnsupportedOperationException}. */
final class Actions {
    /** Asks the switch to send the controller the whole packet, and to buffer nothing. */
    private static final int WHOLE_PACKET = 0xffff;

    private Actions() {
    }

    static OFAction write(Instruction action, OFFactory factory, Extensions extensions) {
        switch (action.type()) {
            case OUTPUT:
                return factory.actions().output(OpenFlowIds.ofPort(((OutputInstruction) action).port()), WHOLE_PACKET);
            case L2MODIFICATION:
                return writeEthernet((L2ModificationInstruction) action, factory);
            case EXTENSION:
                return extensions.write(((ExtensionInstructionWrapper) action).extensionInstruction(), factory);
            default:
                throw unsupported(action);
        }
    }

    static Instruction read(OFAction action, Extensions extensions) {
        switch (action.getType()) {
            case OUTPUT:
                return Instructions.createOutput(OpenFlowIds.portNumber(((OFActionOutput) action).getPort()));
            case PUSH_VLAN:
                return Instructions.pushVlan(
                        new org.onlab.packet.EthType(((OFActionPushVlan) action).getEthertype().getValue()));
            case POP_VLAN:
                return Instructions.popVlan();
            case SET_FIELD:
                return readField(((OFActionSetField) action).getField());
            case EXPERIMENTER:
                return extensions.read(action);
            default:
                throw unsupported(action);
        }
    }

    static UnsupportedOperationException unsupported(Object what) {
        return new UnsupportedOperationException("the bundled ONOS cannot apply " + what);
    }

    private static OFAction writeEthernet(L2ModificationInstruction action, OFFactory factory) {
        switch (action.subtype()) {
            case VLAN_PUSH:
                return factory.actions().pushVlan(
                        EthType.of(((ModVlanHeaderInstruction) action).ethernetType().toShort() & 0xffff));
            case VLAN_POP:
                return factory.actions().popVlan();
            case VLAN_ID:
                return factory.actions().setField(factory.oxms().vlanVid(
                        OFVlanVidMatch.ofVlan(((ModVlanIdInstruction) action).vlanId().toShort())));
            case ETH_SRC:
                return factory.actions().setField(
                        factory.oxms().ethSrc(OpenFlowIds.ofMac(((ModEtherInstruction) action).mac())));
            case ETH_DST:
                return factory.actions().setField(
                        factory.oxms().ethDst(OpenFlowIds.ofMac(((ModEtherInstruction) action).mac())));
            default:
                throw unsupported(action);
        }
    }

    private static Instruction readField(OFOxm<?> field) {
        if (field instanceof OFOxmVlanVid) {
            return Instructions.modVlanId(VlanId.vlanId(((OFOxmVlanVid) field).getValue().getVlan()));
        }
        if (field instanceof OFOxmEthSrc) {
            return Instructions.modL2Src(OpenFlowIds.mac(((OFOxmEthSrc) field).getValue()));
        }
        if (field instanceof OFOxmEthDst) {
            return Instructions.modL2Dst(OpenFlowIds.mac(((OFOxmEthDst) field).getValue()));
        }
        throw unsupported(field);
    }
}
