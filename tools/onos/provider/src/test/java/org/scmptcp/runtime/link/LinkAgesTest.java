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
}
