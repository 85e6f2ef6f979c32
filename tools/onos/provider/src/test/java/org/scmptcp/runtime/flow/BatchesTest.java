package org.scmptcp.runtime.flow;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.ArgumentMatchers.anyList;
import static org.mockito.ArgumentMatchers.anyLong;
import static org.mockito.Mockito.doAnswer;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.when;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.onosproject.net.PortNumber;
import org.onosproject.net.flow.CompletedBatchOperation;
import org.onosproject.net.flow.DefaultTrafficSelector;
import org.onosproject.net.flow.DefaultTrafficTreatment;
import org.onosproject.net.flow.FlowRule;
import org.onosproject.net.flow.FlowRuleProviderService;
import org.onosproject.net.flow.oldbatch.FlowRuleBatchEntry;
import org.onosproject.net.flow.oldbatch.FlowRuleBatchOperation;
import org.onosproject.openflow.controller.Dpid;
import org.onosproject.openflow.controller.OpenFlowSwitch;
import org.projectfloodlight.openflow.protocol.OFFlowModFailedCode;
import org.projectfloodlight.openflow.protocol.OFMessage;
import org.projectfloodlight.openflow.protocol.OFVersion;
import org.projectfloodlight.openflow.types.OFErrorCauseData;

@SuppressWarnings("deprecation")
class BatchesTest {
    private static final Dpid DPID = new Dpid(1);
    private static final List<FlowRule> RULES = List.of(fromPort(1), fromPort(2));

    private final List<OFMessage> sent = new ArrayList<>();
    private final List<Set<FlowRule>> failures = new ArrayList<>();
    private final FlowRuleProviderService core = mock(FlowRuleProviderService.class);
    private final OpenFlowSwitch sw = mock(OpenFlowSwitch.class);
    private final Batches batches = new Batches(core, null);
    private final FlowRuleBatchOperation batch = new FlowRuleBatchOperation(RULES.stream()
            .map(rule -> new FlowRuleBatchEntry(FlowRuleBatchEntry.FlowRuleOperation.ADD, rule))
            .collect(Collectors.toList()), RulesTest.DEVICE, 1L << 40);

    @BeforeEach
    void record() {
        when(sw.getDpid()).thenReturn(DPID);
        when(sw.factory()).thenReturn(RulesTest.OF13);
        doAnswer(call -> sent.addAll(call.getArgument(0))).when(sw).sendMsg(anyList());
        doAnswer(call -> failures.add(call.<CompletedBatchOperation>getArgument(1).failedItems()))
                .when(core).batchOperationCompleted(anyLong(), any());
    }

    @Test
    void onlyItsOwnSwitchsBarrierCompletesABatch() {
        batches.execute(batch, sw);
        answerBarrier(new Dpid(2));
        assertEquals(List.of(), failures);
        answerBarrier(DPID);
        assertEquals(List.of(Set.of()), failures);
    }

    @Test
    void errorFailsTheRuleThatItQuotes() {
        batches.execute(batch, sw);
        refuse(sent.get(1), 64);
        answerBarrier(DPID);
        assertEquals(List.of(Set.of(RULES.get(1))), failures);
    }

    @Test
    void errorThatQuotesTooLittleFailsEveryRule() {
        batches.execute(batch, sw);
        refuse(sent.get(1), 8);
        answerBarrier(DPID);
        assertEquals(List.of(Set.copyOf(RULES)), failures);
    }

    @Test
    void absentSwitchFailsEveryRule() {
        batches.execute(batch, null);
        assertEquals(List.of(Set.copyOf(RULES)), failures);
    }

    private void refuse(OFMessage message, int quotedBytes) {
        ByteBuf wire = Unpooled.buffer();
        message.writeTo(wire);
        batches.handleIncomingMessage(DPID, RulesTest.OF13.errorMsgs().buildFlowModFailedErrorMsg()
                .setXid(message.getXid()).setCode(OFFlowModFailedCode.TABLE_FULL)
                .setData(OFErrorCauseData.of(ByteBufUtil.getBytes(wire, 0, quotedBytes), OFVersion.OF_13)).build());
    }

    private void answerBarrier(Dpid from) {
        long xid = sent.get(sent.size() - 1).getXid();
        batches.handleIncomingMessage(from, RulesTest.OF13.buildBarrierReply().setXid(xid).build());
    }

    private static FlowRule fromPort(int port) {
        return RulesTest.rule(DefaultTrafficSelector.builder().matchInPort(PortNumber.portNumber(port)),
                DefaultTrafficTreatment.builder());
    }
}
