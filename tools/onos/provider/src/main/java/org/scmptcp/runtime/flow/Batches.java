package org.scmptcp.runtime.flow;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import org.onosproject.net.driver.DriverService;
import org.onosproject.net.flow.CompletedBatchOperation;
import org.onosproject.net.flow.FlowRule;
import org.onosproject.net.flow.FlowRuleOperation;
import org.onosproject.net.flow.FlowRuleProviderService;
import org.onosproject.net.flow.oldbatch.FlowRuleBatchEntry;
import org.onosproject.net.flow.oldbatch.FlowRuleBatchOperation;
import org.onosproject.openflow.controller.Dpid;
import org.onosproject.openflow.controller.OpenFlowSwitch;
import org.projectfloodlight.openflow.protocol.OFBarrierReply;
import org.projectfloodlight.openflow.protocol.OFErrorMsg;
import org.projectfloodlight.openflow.protocol.OFMessage;
import org.scmptcp.runtime.IncomingMessages;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Sends batches of rules and reports how each ended. A batch's messages share one transaction id and end with a
 * barrier, so every error has arrived by the time the barrier is answered.
 */
@SuppressWarnings("deprecation") // The provider interface still hands us the old batch classes.
final class Batches implements IncomingMessages {
    /** The transaction id of messages outside any batch. */
    static final long NO_BATCH = 0;
    /** Batches take the upper half of the ids, since the OpenFlow library numbers all other messages from 1. */
    private static final long FIRST_XID = 0x8000_0000L;
    private static final int MAX_PENDING = 100_000;
    private static final int TIMEOUT_S = 10;
    /** An error quotes the start of the refused message, where the cookie follows the OpenFlow header. */
    private static final int COOKIE_OFFSET = 8;
    private static final Logger LOG = LoggerFactory.getLogger(Batches.class);

    private final FlowRuleProviderService core;
    private final DriverService drivers;
    private final AtomicLong sent = new AtomicLong();
    private final Map<Long, Pending> pending = new ConcurrentHashMap<>();

    Batches(FlowRuleProviderService core, DriverService drivers) {
        this.core = core;
        this.drivers = drivers;
    }

    /** Sends the batch to the switch, or fails it if the switch is null. */
    void execute(FlowRuleBatchOperation batch, OpenFlowSwitch sw) {
        Set<FlowRule> rules = batch.getOperations().stream()
                .map(FlowRuleBatchEntry::target)
                .collect(Collectors.toSet());
        if (sw == null || pending.size() >= MAX_PENDING) {
            report(batch, rules);
            return;
        }
        long xid = FIRST_XID + sent.getAndIncrement() % FIRST_XID;
        Pending state = new Pending(sw.getDpid(), rules);
        Extensions extensions = new Extensions(batch.deviceId(), drivers);
        List<OFMessage> messages = new ArrayList<>();
        for (FlowRuleBatchEntry entry : batch.getOperations()) {
            FlowRuleOperation.Type operation = FlowRuleOperation.Type.valueOf(entry.operator().name());
            try {
                messages.add(Rules.write(operation, entry.target(), sw.factory(), xid, extensions));
            } catch (UnsupportedOperationException e) {
                // Such a rule never reached the switch, so there is nothing to remove.
                if (operation != FlowRuleOperation.Type.REMOVE) {
                    LOG.warn("Refused rule {} for {}: {}", entry.target().id(), batch.deviceId(), e.getMessage());
                    state.refused.add(entry.target());
                }
            }
        }
        messages.add(sw.factory().buildBarrierRequest().setXid(xid).build());
        pending.put(xid, state);
        state.failures.completeOnTimeout(rules, TIMEOUT_S, TimeUnit.SECONDS).thenAccept(failures -> {
            pending.remove(xid);
            report(batch, failures);
        });
        sw.sendMsg(messages);
    }

    @Override
    public void handleIncomingMessage(Dpid dpid, OFMessage message) {
        Pending state = pending.get(message.getXid());
        if (state == null || !state.dpid.equals(dpid)) {
            return;
        }
        if (message instanceof OFErrorMsg) {
            state.refuse(ByteBuffer.wrap(((OFErrorMsg) message).getData().getData()));
        } else if (message instanceof OFBarrierReply) {
            state.failures.complete(state.refused);
        }
    }

    private void report(FlowRuleBatchOperation batch, Set<FlowRule> failures) {
        core.batchOperationCompleted(batch.id(),
                new CompletedBatchOperation(failures.isEmpty(), failures, batch.deviceId()));
    }

    /** A batch whose barrier has not been answered. */
    private static final class Pending {
        private final Dpid dpid;
        private final Set<FlowRule> rules;
        private final Set<FlowRule> refused = ConcurrentHashMap.newKeySet();
        private final CompletableFuture<Set<FlowRule>> failures = new CompletableFuture<>();

        Pending(Dpid dpid, Set<FlowRule> rules) {
            this.dpid = dpid;
            this.rules = rules;
        }

        /** Blames the rule that an error quotes, or all of them if it quotes none. */
        void refuse(ByteBuffer quote) {
            Set<FlowRule> quoted = quote.limit() < COOKIE_OFFSET + Long.BYTES ? Set.of() : rules.stream()
                    .filter(rule -> rule.id().value() == quote.getLong(COOKIE_OFFSET))
                    .collect(Collectors.toSet());
            refused.addAll(quoted.isEmpty() ? rules : quoted);
        }
    }
}
