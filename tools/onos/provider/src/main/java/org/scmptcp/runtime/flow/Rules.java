package org.scmptcp.runtime.flow;

import java.util.Set;
import org.onosproject.net.flow.DefaultFlowEntry;
import org.onosproject.net.flow.DefaultFlowRule;
import org.onosproject.net.flow.FlowEntry;
import org.onosproject.net.flow.FlowEntry.FlowEntryState;
import org.onosproject.net.flow.FlowRule;
import org.onosproject.net.flow.FlowRule.FlowRemoveReason;
import org.onosproject.net.flow.FlowRuleOperation;
import org.onosproject.net.flow.IndexTableId;
import org.projectfloodlight.openflow.protocol.OFFactory;
import org.projectfloodlight.openflow.protocol.OFFlowMod;
import org.projectfloodlight.openflow.protocol.OFFlowModFlags;
import org.projectfloodlight.openflow.protocol.OFFlowRemoved;
import org.projectfloodlight.openflow.protocol.OFFlowStatsEntry;
import org.projectfloodlight.openflow.types.OFBufferId;
import org.projectfloodlight.openflow.types.TableId;
import org.projectfloodlight.openflow.types.U64;

/** Translates flow rules to OpenFlow and back, or throws {@link UnsupportedOperationException}. */
final class Rules {
    private Rules() {
    }

    /**
     * Idle timeouts are not sent: ONOS's core applies them, from the counters. As on stock ONOS, a modification is
     * not strict, and so rewrites every narrower rule of its table too.
     */
    static OFFlowMod write(FlowRuleOperation.Type operation, FlowRule rule, OFFactory factory, long xid,
            Extensions extensions) {
        OFFlowMod.Builder mod;
        if (operation == FlowRuleOperation.Type.REMOVE) {
            mod = factory.buildFlowDeleteStrict();
        } else {
            mod = operation == FlowRuleOperation.Type.ADD ? factory.buildFlowAdd() : factory.buildFlowModify();
            mod.setInstructions(Treatments.write(rule.treatment(), factory, extensions))
                    .setHardTimeout(rule.hardTimeout())
                    .setFlags(Set.of(OFFlowModFlags.SEND_FLOW_REM));
        }
        return mod.setXid(xid)
                .setCookie(U64.of(rule.id().value()))
                .setTableId(TableId.of(((IndexTableId) rule.table()).id()))
                .setPriority(rule.priority())
                .setMatch(Matches.write(rule.selector(), factory, extensions))
                .setBufferId(OFBufferId.NO_BUFFER)
                .build();
    }

    static FlowEntry read(OFFlowStatsEntry entry, Extensions extensions) {
        FlowRule rule = identity(entry.getCookie(), entry.getTableId(), entry.getPriority())
                .forDevice(extensions.device())
                .withSelector(Matches.read(entry.getMatch(), extensions))
                .withTreatment(Treatments.read(entry.getInstructions(), extensions))
                .build();
        return new DefaultFlowEntry(rule, FlowEntryState.ADDED, entry.getDurationSec(),
                entry.getPacketCount().getValue(), entry.getByteCount().getValue());
    }

    static FlowEntry read(OFFlowRemoved gone, Extensions extensions) {
        FlowRule rule = identity(gone.getCookie(), gone.getTableId(), gone.getPriority())
                .forDevice(extensions.device())
                .withSelector(Matches.read(gone.getMatch(), extensions))
                .withReason(FlowRemoveReason.parseShort((short) gone.getReason().ordinal()))
                .build();
        return new DefaultFlowEntry(rule, FlowEntryState.REMOVED, gone.getDurationSec(),
                gone.getPacketCount().getValue(), gone.getByteCount().getValue());
    }

    private static FlowRule.Builder identity(U64 cookie, TableId table, int priority) {
        return DefaultFlowRule.builder()
                .withCookie(cookie.getValue())
                .forTable(table.getValue())
                .withPriority(priority)
                .makePermanent();
    }
}
