package org.scmptcp.app.plugin;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.when;

import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.scmptcp.api.policy.PolicyPlugin;
import org.scmptcp.app.runtime.FaultLog;
import org.scmptcp.app.runtime.Worker;
import org.scmptcp.engine.plugin.PluginFault;

@Timeout(60)
class TimedPluginTest {
    private static final long MS = 1_000_000;

    private final PolicyPlugin plugin = mock(PolicyPlugin.class);
    private final Worker thread = new Worker("plugin", 1, new FaultLog());
    private final AtomicLong nowNs = new AtomicLong();
    private final TimedPlugin patient = new TimedPlugin(plugin, thread, nowNs::get, 60_000);

    @AfterEach
    void stop() {
        thread.stop();
    }

    private static String fault(TimedPlugin timed) {
        return assertThrows(PluginFault.class, () -> timed.choose(null)).getMessage();
    }

    @Test
    void oneThatHangsIsNotAskedAgainUntilItReturns() throws Exception {
        Semaphore calls = new Semaphore(0);
        Semaphore gate = new Semaphore(0);
        when(plugin.choose(any())).thenAnswer(call -> {
            calls.release();
            gate.acquireUninterruptibly();
            return List.of();
        });
        TimedPlugin hasty = new TimedPlugin(plugin, thread, nowNs::get, 20);
        String fault;
        do {
            fault = fault(hasty);
        } while (fault.equals("did not answer within 20 ms"));
        calls.acquire();
        assertEquals(List.of("has not returned from an earlier call", 0), List.of(fault, calls.availablePermits()));

        gate.release();
        thread.submit(() -> { }).get();
        assertEquals("did not answer within 20 ms", fault(hasty));
        gate.release();
    }

    @Test
    void aSlowOneGetsAQuarterOfTheTimeAfterItsBurst() {
        when(plugin.choose(any())).thenAnswer(call -> {
            nowNs.addAndGet(100 * MS);
            return List.of();
        });
        int answers = 0;
        while (nowNs.get() < 40_000 * MS) {
            try {
                patient.choose(null);
                answers++;
            } catch (PluginFault e) {
                nowNs.addAndGet(10 * MS);
            }
        }
        assertEquals(100 + 10, answers, 1);
    }

    @Test
    void anErrorAndAWithdrawalAreFaults() {
        when(plugin.choose(any())).thenThrow(new OutOfMemoryError("test"));
        assertTrue(fault(patient).startsWith("threw 'java.lang.OutOfMemoryError: test'"));
        patient.stop();
        assertEquals("was withdrawn", fault(patient));
    }
}
