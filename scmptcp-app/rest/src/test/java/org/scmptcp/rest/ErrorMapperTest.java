package org.scmptcp.rest;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import java.util.Map;
import org.junit.jupiter.api.Test;
import org.scmptcp.api.Json;
import org.scmptcp.api.ScmptcpException;

class ErrorMapperTest {
    @Test
    void eachRefusalOfTheServiceKeepsItsShape() {
        Map.of(400, new ScmptcpException.BadInput("count", "a"), 404, new ScmptcpException.NotFound("target", "b"),
                409, new ScmptcpException.Conflict("mode", "c")).forEach((status, refusal) -> {
                    assertEquals(status, ErrorMapper.translate(refusal).kind.status);
                    assertEquals(Json.error(refusal), ErrorMapper.translate(refusal).json());
                });
    }

    @Test
    void troubleIsTheServersAndAFaultTellsNothing() {
        assertEquals(503, ErrorMapper.translate(new IllegalStateException("the engine does not answer")).kind.status);

        HttpError fault = ErrorMapper.translate(new IllegalArgumentException("secret"));
        assertEquals(500, fault.kind.status);
        assertFalse(fault.json().toString().contains("secret"));
    }
}
