package org.scmptcp.app.service;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.scmptcp.api.LinkInfo.Kind;
import org.scmptcp.app.testing.Rig;
import org.scmptcp.engine.operate.LinkName;
import org.scmptcp.engine.topology.Port;

class StatusReportTest {
    @Test
    void linkThatIsFullBothWaysIsOneMarkAndAHostsOwnIsCountedApart() {
        Port first = Rig.ROUTE.source();
        Port second = Rig.ROUTE.target();
        List<LinkName> full = List.of(LinkName.of(Rig.LINK), LinkName.of(Rig.LINK.reversed()),
                LinkName.of(Kind.FROM_HOST, first, first), LinkName.of(Kind.TO_HOST, first, first),
                LinkName.of(Kind.TO_HOST, second, second));

        assertEquals(List.of(1, 2), List.of(StatusReport.cables(full, true), StatusReport.cables(full, false)));
    }
}
