package org.scmptcp.app.pipeline;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.onosproject.net.DeviceId;
import org.onosproject.net.flow.FlowRule;
import org.onosproject.net.flow.instructions.ExtensionTreatment;
import org.onosproject.net.flow.instructions.ExtensionTreatmentType;
import org.onosproject.net.flow.instructions.Instruction;
import org.onosproject.net.flow.instructions.UnresolvedExtensionTreatment;
import org.projectfloodlight.openflow.protocol.OFFactories;
import org.projectfloodlight.openflow.protocol.OFFactory;
import org.projectfloodlight.openflow.protocol.action.OFAction;
import org.projectfloodlight.openflow.protocol.action.OFActionNiciraCt;
import org.projectfloodlight.openflow.protocol.action.OFActionNiciraMove;

/**
 * One of the few actions of Open vSwitch that the pipeline needs. There are no such matches: ONOS cannot read a match
 * on TCP's flags back from a switch, so they and the tracking state are moved into the metadata, and matched there.
 *
 * <p>A node that gets a rule before it has the driver keeps its actions as the superclass. Sharing its equality lets
 * that node, and a later activation with classes of its own, know the rule again at every poll.
 */
public final class OvsAction extends UnresolvedExtensionTreatment {
    public static final ExtensionTreatmentType TYPE = new ExtensionTreatmentType(0x5c70);

    /** The headers by which Open vSwitch names fields. */
    private static final long TCP_FLAGS = 0x0001_4402L;
    private static final long CT_STATE = 0x0001_d204L;
    private static final long CT_MARK = 0x0001_d604L;
    private static final long METADATA = 0x8000_0408L;
    private static final int CT_STATE_INVALID_BIT = 4;
    private static final int CT_COMMIT = 1;
    private static final short NO_TABLE = 0xff;

    /** The bridges of one machine share its tracking table, so each takes a zone by its datapath id. */
    private static final int FIRST_ZONE = 40_000;
    private static final int ZONES = 16_381;

    /** ONOS's stores hold the order. */
    public enum Step { READ_FIN_SYN_RST, READ_ACK, READ_MARK, READ_INVALID, TRACK, LOOK_UP, MARK }

    /** For ONOS to fill in. */
    public OvsAction() {
        super(new byte[0], TYPE);
    }

    public OvsAction(Step step, int zone) {
        super(ByteBuffer.allocate(3).put((byte) step.ordinal()).putChar((char) zone).array(), TYPE);
    }

    public static OvsAction of(Step step, DeviceId device) {
        long dpid = Long.parseUnsignedLong(device.uri().getSchemeSpecificPart(), 16);
        return new OvsAction(step,
                step.compareTo(Step.TRACK) < 0 ? 0 : FIRST_ZONE + (int) Long.remainderUnsigned(dpid, ZONES));
    }

    /** Takes any treatment of our type, whatever its class. */
    public static OvsAction of(ExtensionTreatment stored) {
        OvsAction action = new OvsAction();
        action.deserialize(stored.serialize());
        return action;
    }

    /** Empty for another application's action. */
    public static Optional<OvsAction> of(OFAction action) {
        int zone = action instanceof OFActionNiciraCt ? ((OFActionNiciraCt) action).getZone() : 0;
        if (!(action instanceof OFActionNiciraMove) && (zone < FIRST_ZONE || zone >= FIRST_ZONE + ZONES)) {
            return Optional.empty();
        }
        OFFactory factory = OFFactories.getFactory(action.getVersion());
        return Stream.of(Step.values()).filter(step -> step.compareTo(Step.TRACK) < 0 == (zone == 0))
                .map(step -> new OvsAction(step, zone)).filter(ours -> ours.toOpenFlow(factory).equals(action))
                .findFirst();
    }

    public static boolean isIn(FlowRule rule) {
        return rule.treatment().allInstructions().stream().anyMatch(each -> each.type() == Instruction.Type.EXTENSION);
    }

    public Step step() {
        return Step.values()[serialize()[0]];
    }

    public int zone() {
        return ByteBuffer.wrap(serialize()).getChar(1);
    }

    public OFAction toOpenFlow(OFFactory factory) {
        switch (step()) {
            case READ_FIN_SYN_RST:
                return move(factory, TCP_FLAGS, 0, METADATA, 0, 3);
            case READ_ACK:
                return move(factory, TCP_FLAGS, bit(Metadata.ACK), METADATA, bit(Metadata.ACK), 1);
            case READ_MARK:
                return move(factory, CT_MARK, 0, METADATA, Metadata.MARK_SHIFT, Metadata.MARK_BITS);
            case READ_INVALID:
                return move(factory, CT_STATE, CT_STATE_INVALID_BIT, METADATA, bit(Metadata.INVALID), 1);
            case TRACK:
                return track(factory).build();
            case LOOK_UP:
                return track(factory).setRecircTable((short) Table.STATE.id()).build();
            default:
                return track(factory).setFlags(CT_COMMIT).setActions(
                        List.of(move(factory, METADATA, Metadata.MARK_SHIFT, CT_MARK, 0, Metadata.MARK_BITS))).build();
        }
    }

    private static int bit(long mask) {
        return Long.numberOfTrailingZeros(mask);
    }

    private static OFAction move(OFFactory factory, long from, int fromBit, long to, int toBit, int bits) {
        return factory.actions().buildNiciraMove()
                .setSrc(from).setSrcOfs(fromBit).setDst(to).setDstOfs(toBit).setNBits(bits).build();
    }

    private OFActionNiciraCt.Builder track(OFFactory factory) {
        return factory.actions().buildNiciraCt().setZone(zone()).setRecircTable(NO_TABLE).setActions(List.of());
    }

    @Override
    public String toString() {
        return zone() == 0 ? step().name() : step() + "(zone " + zone() + ")";
    }
}
