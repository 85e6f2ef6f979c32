package org.scmptcp.runtime.flow;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.onosproject.net.flow.DefaultTrafficTreatment;
import org.onosproject.net.flow.TrafficTreatment;
import org.onosproject.net.flow.instructions.Instruction;
import org.onosproject.net.meter.MeterId;
import org.projectfloodlight.openflow.protocol.OFFactory;
import org.projectfloodlight.openflow.protocol.action.OFAction;
import org.projectfloodlight.openflow.protocol.instruction.OFInstruction;
import org.projectfloodlight.openflow.protocol.instruction.OFInstructionApplyActions;
import org.projectfloodlight.openflow.protocol.instruction.OFInstructionGotoTable;
import org.projectfloodlight.openflow.protocol.instruction.OFInstructionMeter;
import org.projectfloodlight.openflow.protocol.instruction.OFInstructionWriteActions;
import org.projectfloodlight.openflow.protocol.instruction.OFInstructionWriteMetadata;
import org.projectfloodlight.openflow.protocol.instruction.OFInstructions;
import org.projectfloodlight.openflow.types.TableId;
import org.projectfloodlight.openflow.types.U64;

/** Translates treatments to OpenFlow's instructions and back, or throws {@link UnsupportedOperationException}. */
final class Treatments {
    private Treatments() {
    }

    static List<OFInstruction> write(TrafficTreatment treatment, OFFactory factory, Extensions extensions) {
        if (treatment.meters().size() > 1 || treatment.statTrigger() != null) {
            throw Actions.unsupported(treatment);
        }
        OFInstructions make = factory.instructions();
        List<OFInstruction> instructions = new ArrayList<>();
        treatment.meters().forEach(meter -> instructions.add(make.meter(meter.meterId().id())));
        List<OFAction> immediate = actions(treatment.immediate(), factory, extensions);
        if (!immediate.isEmpty()) {
            instructions.add(make.applyActions(immediate));
        }
        if (treatment.clearedDeferred()) {
            instructions.add(make.clearActions());
        }
        List<OFAction> deferred = actions(treatment.deferred(), factory, extensions);
        if (!deferred.isEmpty()) {
            instructions.add(make.writeActions(deferred));
        }
        if (treatment.writeMetadata() != null) {
            instructions.add(make.writeMetadata(
                    U64.of(treatment.writeMetadata().metadata()), U64.of(treatment.writeMetadata().metadataMask())));
        }
        if (treatment.tableTransition() != null) {
            instructions.add(make.gotoTable(TableId.of(treatment.tableTransition().tableId())));
        }
        return instructions;
    }

    static TrafficTreatment read(List<OFInstruction> instructions, Extensions extensions) {
        TrafficTreatment.Builder treatment = DefaultTrafficTreatment.builder();
        instructions.forEach(instruction -> read(instruction, treatment, extensions));
        return treatment.build();
    }

    /** As on stock ONOS, a drop cancels the actions beside it. */
    private static List<OFAction> actions(List<Instruction> actions, OFFactory factory, Extensions extensions) {
        return actions.stream().anyMatch(action -> action.type() == Instruction.Type.NOACTION) ? List.of()
                : actions.stream().map(action -> Actions.write(action, factory, extensions))
                        .collect(Collectors.toList());
    }

    private static void read(OFInstruction instruction, TrafficTreatment.Builder treatment, Extensions extensions) {
        switch (instruction.getType()) {
            case METER:
                treatment.meter(MeterId.meterId(((OFInstructionMeter) instruction).getMeterId()));
                break;
            case APPLY_ACTIONS:
                ((OFInstructionApplyActions) instruction).getActions()
                        .forEach(action -> treatment.immediate().add(Actions.read(action, extensions)));
                break;
            case CLEAR_ACTIONS:
                treatment.wipeDeferred();
                break;
            case WRITE_ACTIONS:
                ((OFInstructionWriteActions) instruction).getActions()
                        .forEach(action -> treatment.deferred().add(Actions.read(action, extensions)));
                break;
            case WRITE_METADATA:
                OFInstructionWriteMetadata write = (OFInstructionWriteMetadata) instruction;
                treatment.writeMetadata(write.getMetadata().getValue(), write.getMetadataMask().getValue());
                break;
            case GOTO_TABLE:
                treatment.transition((int) ((OFInstructionGotoTable) instruction).getTableId().getValue());
                break;
            default:
                throw Actions.unsupported(instruction);
        }
    }
}
