package org.scmptcp.app.runtime;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.ArgumentMatchers.anyString;
import static org.mockito.ArgumentMatchers.same;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.times;
import static org.mockito.Mockito.verify;

import org.junit.jupiter.api.Test;
import org.slf4j.Logger;

class FaultLogTest {
    @Test
    void aNoisyFaultIsLoggedEverLessOftenAndHidesNoOther() {
        Logger log = mock(Logger.class);
        FaultLog faults = new FaultLog(log);
        for (int i = 0; i < 1000; i++) {
            faults.report(new IllegalStateException("packet " + i));
        }
        verify(log, times(10)).error(anyString(), any(Throwable.class));

        Throwable fromElsewhere = new IllegalStateException("packet 0");
        faults.report(fromElsewhere);
        verify(log).error(anyString(), same(fromElsewhere));
        assertEquals(1001, faults.count());
    }
}
