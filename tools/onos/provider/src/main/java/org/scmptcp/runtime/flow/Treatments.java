package org.scmptcp.runtime.flow;

import java.util.ArrayList;
import java.util.List;
import org.onosproject.net.flow.DefaultTrafficTreatment;
import org.onosproject.net.flow.TrafficTreatment;
import org.onosproject.net.flow.instructions.Instruction;
import org.onosproject.net.flow.instructions.Instructions.OutputInstruction;
import org.projectfloodlight.openflow.protocol.OFFactory;
import org.projectfloodlight.openflow.protocol.action.OFAction;
import org.projectfloodlight.openflow.protocol.action.OFActionOutput;
import org.projectfloodlight.openflow.protocol.instruction.OFInstruction;
import org.projectfloodlight.openflow.protocol.instruction.OFInstructionApplyActions;
import org.projectfloodlight.openflow.protocol.instruction.OFInstructionClearActions;
import org.scmptcp.runtime.OpenFlowIds;

/**
 * Translates treatments that output or drop to OpenFlow and back. Anything else throws
 * {@link UnsupportedOperationException}.
 */
public final class Treatments {
    /** Asks the switch to send the controller the whole packet, and to buffer nothing. */
    private static final int WHOLE_PACKET = 0xffff;

    private Treatments() {
    }

    /** Returns the actions of a rule or a packet-out. No action means drop. */
    public static List<OFAction> actions(TrafficTreatment treatment, OFFactory factory) {
        List<OFAction> actions = new ArrayList<>();
        for (Instruction instruction : treatment.allInstructions()) {
            if (instruction.type() == Instruction.Type.OUTPUT) {
                actions.add(factory.actions()
                        .output(OpenFlowIds.ofPort(((OutputInstruction) instruction).port()), WHOLE_PACKET));
            } else if (instruction.type() != Instruction.Type.NOACTION) {
                throw unsupported(instruction);
            }
        }
        return actions;
    }

    static List<OFInstruction> write(TrafficTreatment treatment, OFFactory factory) {
        if (!treatment.deferred().isEmpty() || treatment.tableTransition() != null || !treatment.meters().isEmpty()
                || treatment.writeMetadata() != null || treatment.statTrigger() != null) {
            throw unsupported(treatment);
        }
        List<OFInstruction> instructions = new ArrayList<>();
        List<OFAction> actions = actions(treatment, factory);
        if (!actions.isEmpty()) {
            instructions.add(factory.instructions().applyActions(actions));
        }
        // With one table, clearing changes nothing. It is sent only so that the treatment reads back equal: an
        // explicit drop reads back from no instructions, and an empty treatment only from a lone clear.
        if (treatment.clearedDeferred() && (!actions.isEmpty() || treatment.immediate().isEmpty())) {
            instructions.add(factory.instructions().clearActions());
        }
        return instructions;
    }

    static TrafficTreatment read(List<OFInstruction> instructions) {
        TrafficTreatment.Builder treatment = DefaultTrafficTreatment.builder();
        for (OFInstruction instruction : instructions) {
            if (instruction instanceof OFInstructionClearActions) {
                treatment.wipeDeferred();
            } else if (instruction instanceof OFInstructionApplyActions) {
                ((OFInstructionApplyActions) instruction).getActions().forEach(action -> read(action, treatment));
            } else {
                throw unsupported(instruction);
            }
        }
        return treatment.build();
    }

    private static void read(OFAction action, TrafficTreatment.Builder treatment) {
        if (!(action instanceof OFActionOutput)) {
            throw unsupported(action);
        }
        treatment.setOutput(OpenFlowIds.portNumber(((OFActionOutput) action).getPort()));
    }

    private static UnsupportedOperationException unsupported(Object what) {
        return new UnsupportedOperationException("the bundled ONOS can only output and drop, not " + what);
    }
}
