package org.scmptcp.runtime.link;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.onosproject.net.ConnectPoint;
import org.onosproject.net.LinkKey;

class LinkAgesTest {
    private static final LinkKey FORTH =
            LinkKey.linkKey(ConnectPoint.deviceConnectPoint("of:1/1"), ConnectPoint.deviceConnectPoint("of:2/1"));
    private static final LinkKey BACK = LinkKey.linkKey(FORTH.dst(), FORTH.src());

    private final LinkAges ages = new LinkAges();

    @Test
    void aRefreshKeepsAKnownLinkYoungAndAddsNoOther() {
        ages.heard(FORTH, 0);
        ages.refresh(FORTH, LinkAges.STALE_MS);
        ages.refresh(BACK, LinkAges.STALE_MS);
        assertEquals(List.of(), ages.removeStale(LinkAges.STALE_MS + 1));
        assertEquals(List.of(FORTH), ages.heardOneWay());
        ages.heard(BACK, LinkAges.STALE_MS);
        assertEquals(List.of(), ages.heardOneWay());
    }

    @Test
    void silentLinkIsRetriedAndGivenUpOnlyIfItsSwitchIsHeardMeanwhile() {
        ages.heard(FORTH, 0);
        assertEquals(List.of(), ages.overdue(2_000));
        assertEquals(List.of(FORTH), ages.overdue(4_000));
        echo(FORTH.dst(), 8_000);
        ages.heard(FORTH, 9_000);
        echo(FORTH.src(), 15_000);
        assertEquals(List.of(), ages.removeStale(60_000));
        echo(FORTH.dst(), 15_000);
        assertEquals(List.of(), ages.removeStale(18_000));
        assertEquals(List.of(FORTH), ages.removeStale(20_000));
        assertEquals(List.of(), ages.overdue(21_000));
    }

    private void echo(ConnectPoint at, long nowMs) {
        for (int i = 0; i < LinkAges.ECHOES; i++) {
            ages.echoed(at.deviceId(), nowMs);
        }
    }
}
