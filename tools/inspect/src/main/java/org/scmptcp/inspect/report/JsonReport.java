package org.scmptcp.inspect.report;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.EnumMap;
import java.util.Iterator;
import java.util.Map;

/** One JSON document with every finding, each on a line of its own. */
public final class JsonReport implements Report {
    private static final ObjectMapper MAPPER = new ObjectMapper();
    private static final int RUN_BYTES = 2 << 20;

    private final Map<Section, Spool> spools = new EnumMap<>(Section.class);

    public JsonReport() {
        for (Section section : Section.values()) {
            spools.put(section, new Spool(RUN_BYTES));
        }
    }

    @Override
    public void add(Section section, ObjectNode finding) {
        try {
            spools.get(section).add(finding.get("packet").asLong(), MAPPER.writeValueAsBytes(finding));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void write(ObjectNode summary, OutputStream out) throws IOException {
        byte[] head = MAPPER.writeValueAsBytes(summary);
        out.write(head, 0, head.length - 1); // The sections go before its closing brace.
        for (Section section : Section.values()) {
            out.write((",\n\"" + section.key + "\":[").getBytes(UTF_8));
            try (Spool spool = spools.get(section)) {
                for (Iterator<byte[]> findings = spool.sorted(); findings.hasNext();) {
                    out.write('\n');
                    out.write(findings.next());
                    out.write(findings.hasNext() ? ',' : '\n');
                }
            }
            out.write(']');
        }
        out.write("}\n".getBytes(UTF_8));
    }
}
