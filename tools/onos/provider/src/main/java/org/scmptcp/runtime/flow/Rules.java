package org.scmptcp.runtime.flow;

import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.onosproject.net.DeviceId;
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
import org.projectfloodlight.openflow.protocol.match.Match;
import org.projectfloodlight.openflow.types.OFBufferId;
import org.projectfloodlight.openflow.types.TableId;
import org.projectfloodlight.openflow.types.U64;

/** Translates flow rules to OpenFlow and back, or throws {@link UnsupportedOperationException}. */
final class Rules {
    private Rules() {
    }

    /** Idle timeouts are not sent: ONOS's core applies them, from the counters. */
    static OFFlowMod write(FlowRuleOperation.Type operation, FlowRule rule, OFFactory factory, long xid) {
        OFFlowMod.Builder mod;
        if (operation == FlowRuleOperation.Type.REMOVE) {
            mod = factory.buildFlowDeleteStrict();
        } else {
            mod = operation == FlowRuleOperation.Type.ADD ? factory.buildFlowAdd() : factory.buildFlowModifyStrict();
            mod.setInstructions(Treatments.write(rule.treatment(), factory))
                    .setHardTimeout(rule.hardTimeout())
                    .setFlags(Set.of(OFFlowModFlags.SEND_FLOW_REM));
        }
        return mod.setXid(xid)
                .setCookie(U64.of(rule.id().value()))
                .setTableId(TableId.of(((IndexTableId) rule.table()).id()))
                .setPriority(rule.priority())
                .setMatch(Matches.write(rule.selector(), factory))
                .setBufferId(OFBufferId.NO_BUFFER)
                .build();
    }

    static FlowEntry read(DeviceId device, OFFlowStatsEntry entry) {
        FlowRule rule = identity(device, entry.getCookie(), entry.getTableId(), entry.getPriority(), entry.getMatch())
                .withTreatment(Treatments.read(entry.getInstructions()))
                .build();
        return new DefaultFlowEntry(rule, FlowEntryState.ADDED,
                TimeUnit.SECONDS.toNanos(entry.getDurationSec()) + entry.getDurationNsec(), TimeUnit.NANOSECONDS,
                entry.getPacketCount().getValue(), entry.getByteCount().getValue());
    }

    static FlowEntry read(DeviceId device, OFFlowRemoved gone) {
        FlowRule rule = identity(device, gone.getCookie(), gone.getTableId(), gone.getPriority(), gone.getMatch())
                .withReason(FlowRemoveReason.parseShort((short) gone.getReason().ordinal()))
                .build();
        return new DefaultFlowEntry(rule, FlowEntryState.REMOVED,
                TimeUnit.SECONDS.toNanos(gone.getDurationSec()) + gone.getDurationNsec(), TimeUnit.NANOSECONDS,
                gone.getPacketCount().getValue(), gone.getByteCount().getValue());
    }

    private static FlowRule.Builder identity(DeviceId device, U64 cookie, TableId table, int priority, Match match) {
        return DefaultFlowRule.builder()
                .forDevice(device)
                .withCookie(cookie.getValue())
                .forTable(table.getValue())
                .withPriority(priority)
                .withSelector(Matches.read(match))
                .makePermanent();
    }
}
