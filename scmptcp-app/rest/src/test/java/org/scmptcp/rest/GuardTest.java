package org.scmptcp.rest;

import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GuardTest {
    @ParameterizedTest
    @CsvSource({
        ",,onos:8181",
        ",http://ONOS:8181,onos:8181",
        ",https://[::1],[::1]",
        "none,,onos:8181",
        "same-origin,https://proxy.example,onos:8181"})
    void letsThroughProgramsAndItsOwnPages(String fetchSite, String origin, String host) {
        assertDoesNotThrow(() -> Guard.requireOwnSite(fetchSite, origin, host));
    }

    @ParameterizedTest
    @CsvSource({
        ",null,",
        ",null,null",
        ",'',onos:8181",
        ",http://onos,onos:8181",
        ",http://onos.example,onos",
        ",http://not-onos,onos",
        "same-site,http://onos:8181,onos:8181",
        "cross-site,,onos:8181"})
    void refusesOtherPages(String fetchSite, String origin, String host) {
        assertEquals(HttpError.Kind.FORBIDDEN,
                assertThrows(HttpError.class, () -> Guard.requireOwnSite(fetchSite, origin, host)).kind);
    }
}
