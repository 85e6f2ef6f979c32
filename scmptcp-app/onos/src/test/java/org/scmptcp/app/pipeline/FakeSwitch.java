package org.scmptcp.app.pipeline;

import static java.util.stream.Collectors.toList;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.onlab.packet.VlanId;
import org.onosproject.net.PortNumber;
import org.onosproject.net.flow.FlowRule;
import org.onosproject.net.flow.IndexTableId;
import org.onosproject.net.flow.TrafficSelector;
import org.onosproject.net.flow.criteria.Criteria;
import org.onosproject.net.flow.criteria.Criterion;
import org.onosproject.net.flow.criteria.EthCriterion;
import org.onosproject.net.flow.criteria.VlanIdCriterion;
import org.onosproject.net.flow.instructions.Instruction;
import org.onosproject.net.flow.instructions.Instructions;
import org.onosproject.net.flow.instructions.L2ModificationInstruction;
import org.scmptcp.app.runtime.Translation;
import org.scmptcp.engine.topology.Port;

/** Runs frames through rules as Open vSwitch would. It tracks one connection. */
public final class FakeSwitch {
    public final Map<FlowRule, FlowRule> rules = new HashMap<>();
    /** Whether connection tracking rejects the segments. */
    boolean rejects;
    int tracked;
    /** What the last frame was like at each port that it left by, the controller's included. */
    final Map<PortNumber, TrafficSelector> sent = new LinkedHashMap<>();

    private final Map<Criterion.Type, Criterion> fields = new HashMap<>();
    private final List<String> outputs = new ArrayList<>();
    private long mark;
    private long metadata;
    private long flags;

    /** Returns where it went: each port with its tag, as in {@code 2} or {@code 2.10}, or the reason of a copy. */
    public List<String> receive(Port inPort, TrafficSelector.Builder frame, long tcpFlags) {
        fields.clear();
        frame.matchInPort(Translation.number(inPort)).build().criteria()
                .forEach(field -> fields.put(field.type(), field));
        outputs.clear();
        sent.clear();
        metadata = 0;
        flags = tcpFlags;
        run(0);
        return List.copyOf(outputs);
    }

    private void run(int table) {
        List<FlowRule> matching = rules.values().stream()
                .filter(rule -> rule.table().equals(IndexTableId.of(table))
                        && rule.selector().criteria().stream().allMatch(this::matches))
                .sorted(Comparator.comparing(FlowRule::priority).reversed()).collect(toList());
        if (matching.isEmpty()) {
            return;
        }
        FlowRule rule = matching.get(0);
        assertFalse(matching.size() > 1 && matching.get(1).priority() == rule.priority(), matching::toString);
        rule.treatment().immediate().forEach(action -> execute(rule, action));
        Instructions.MetadataInstruction write = rule.treatment().writeMetadata();
        if (write != null) {
            metadata = metadata & ~write.metadataMask() | write.metadata();
        }
        if (rule.treatment().tableTransition() != null) {
            assertTrue(rule.treatment().tableTransition().tableId() > table);
            run(rule.treatment().tableTransition().tableId());
        }
    }

    private boolean matches(Criterion wanted) {
        if (wanted.type() == Criterion.Type.ETH_DST_MASKED || wanted.type() == Criterion.Type.ETH_SRC_MASKED) {
            EthCriterion masked = (EthCriterion) wanted;
            EthCriterion field = (EthCriterion) fields.get(
                    wanted.type() == Criterion.Type.ETH_DST_MASKED ? Criterion.Type.ETH_DST : Criterion.Type.ETH_SRC);
            return (field.mac().toLong() & masked.mask().toLong()) == masked.mac().toLong();
        }
        return wanted.equals(Criteria.matchMetadata(metadata)) || wanted.equals(fields.get(wanted.type()));
    }

    private void execute(FlowRule rule, Instruction action) {
        if (action instanceof Instructions.OutputInstruction) {
            output(rule, ((Instructions.OutputInstruction) action).port());
        } else if (action instanceof L2ModificationInstruction.ModVlanIdInstruction) {
            retag(true, ((L2ModificationInstruction.ModVlanIdInstruction) action).vlanId());
        } else if (action.equals(Instructions.popVlan())) {
            retag(true, VlanId.NONE);
        } else if (action.equals(Instructions.pushVlan())) {
            retag(false, VlanId.ANY);
        } else if (action instanceof L2ModificationInstruction.ModEtherInstruction) {
            L2ModificationInstruction.ModEtherInstruction change =
                    (L2ModificationInstruction.ModEtherInstruction) action;
            set(change.subtype() == L2ModificationInstruction.L2SubType.ETH_DST
                    ? Criteria.matchEthDst(change.mac()) : Criteria.matchEthSrc(change.mac()));
        } else if (action instanceof Instructions.ExtensionInstructionWrapper) {
            extension(OvsAction.of(((Instructions.ExtensionInstructionWrapper) action).extensionInstruction()).step());
        }
    }

    private void output(FlowRule rule, PortNumber port) {
        if (matches(Criteria.matchInPort(port))) {
            return;
        }
        outputs.add(Copy.ofCookie(rule.id().value()).map(Copy::toString).orElse(port.toString())
                + (tag().equals(VlanId.NONE) ? "" : "." + tag()));
        TrafficSelector.Builder frame = Matches.all();
        fields.values().stream().filter(field -> field.type() != Criterion.Type.IN_PORT).forEach(frame::add);
        sent.put(port, frame.build());
    }

    private VlanId tag() {
        return ((VlanIdCriterion) fields.get(Criterion.Type.VLAN_VID)).vlanId();
    }

    /** No rule may change a tag that is not there, or put one upon another. */
    private void retag(boolean needsTag, VlanId tag) {
        assertEquals(needsTag, !tag().equals(VlanId.NONE));
        set(Criteria.matchVlanId(tag));
    }

    private void set(Criterion field) {
        fields.put(field.type(), field);
    }

    private void extension(OvsAction.Step step) {
        switch (step) {
            case READ_FIN_SYN_RST:
                metadata |= flags & (Metadata.FIN | Metadata.SYN | Metadata.RST);
                break;
            case READ_ACK:
                metadata |= flags & Metadata.ACK;
                break;
            case READ_MARK:
                metadata |= mark;
                break;
            case READ_INVALID:
                metadata |= rejects ? Metadata.INVALID : 0;
                break;
            case LOOK_UP:
                tracked++;
                run(Table.STATE.id());
                break;
            case MARK:
                tracked++;
                mark = metadata & Metadata.MARK;
                break;
            default:
                tracked++;
        }
    }
}
