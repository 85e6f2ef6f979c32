package org.scmptcp.inspect.report;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.Map;
import java.util.NavigableSet;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.TreeSet;

/** A report for people: each section's totals by cause, and its first findings. */
public final class TextReport implements Report {
    private static final Comparator<JsonNode> BY_PACKET = Comparator
            .<JsonNode>comparingLong(finding -> finding.get("packet").asLong())
            .thenComparing(finding -> finding.path("kind").asText());
    private static final Comparator<JsonNode> BY_INTERFACE = Comparator
            .<JsonNode, String>comparing(record -> record.get("agent").asText())
            .thenComparingLong(record -> record.get("ifIndex").asLong());

    private final int limit;
    private final Map<Section, Part> parts = new EnumMap<>(Section.class);

    /** Each section shows at most {@code limit} findings. */
    public TextReport(int limit) {
        this.limit = limit;
    }

    @Override
    public void add(Section section, ObjectNode finding) {
        Part part = parts.computeIfAbsent(section, key -> new Part(key == Section.COUNTERS ? BY_INTERFACE : BY_PACKET));
        part.total++;
        JsonNode cause = finding.has("kind") ? finding.get("kind") : finding.get("cause");
        if (cause != null) {
            part.byCause.merge(cause.asText(), 1L, Long::sum);
        }
        part.shown.remove(finding); // An interface's newer record replaces its older one.
        part.shown.add(finding);
        if (part.shown.size() > limit) {
            part.shown.pollLast();
            part.hasMore = true;
        }
    }

    @Override
    public void write(ObjectNode summary, OutputStream out) throws IOException {
        StringJoiner lines = new StringJoiner("\n", "", "\n");
        lines.add("Packets: " + summary.get("packets") + ". TCP segments: " + summary.get("tcpSegments")
                + ". sFlow datagrams: " + summary.get("sflowDatagrams")
                + ", with " + summary.get("flowSamples") + " flow samples.");
        if (!parts.containsKey(Section.CONNECTIONS)) {
            lines.add("No MPTCP connection was found.");
        }
        parts.forEach((section, part) -> {
            StringJoiner causes = new StringJoiner(", ", " (", ")").setEmptyValue("");
            part.byCause.forEach((cause, count) -> causes.add(cause + " " + count));
            lines.add("").add(section.title + ": " + part.total + causes
                    + (section == Section.COUNTERS ? ". The last of each interface:" : ""));
            part.shown.forEach(finding -> Lines.of(section, finding).forEach(line -> lines.add("  " + line)));
            if (part.hasMore) {
                lines.add("  There are more. Narrow the list with --host or --port, or raise --limit.");
            }
        });
        out.write(lines.toString().getBytes(UTF_8));
    }

    private static final class Part {
        final NavigableSet<JsonNode> shown;
        final Map<String, Long> byCause = new TreeMap<>();
        long total;
        boolean hasMore;

        Part(Comparator<JsonNode> order) {
            shown = new TreeSet<>(order);
        }
    }
}
