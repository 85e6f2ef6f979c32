package org.scmptcp.app.audit;

import static java.util.stream.Collectors.toList;

import com.google.common.collect.Maps;
import java.nio.file.Path;
import java.util.Collection;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.scmptcp.api.AuditEntry;
import org.scmptcp.api.AuditQuery;
import org.scmptcp.api.Page;
import org.scmptcp.api.Warning;
import org.scmptcp.api.WarningKind;

/**
 * This node's copy of the trail, in memory and in a file. Each shelf keeps its latest lines, in whatever order they
 * come. So nodes that have been given the same lines hold the same trail.
 */
public final class AuditTrail {
    public static final String FILE_NAME = "scmptcp-audit.jsonl";

    /** The entries of one shelf push out no others, so neither a storm nor a refused script hides an action. */
    enum Shelf {
        ACTIONS(1000), FAILURES(500), WARNINGS(1000), EVENTS(500);

        final int limit;

        Shelf(int limit) {
            this.limit = limit;
        }

        static Shelf of(AuditEntry entry) {
            if (entry.frontEnd().isPresent()) {
                return entry.failure().isPresent() ? FAILURES : ACTIONS;
            }
            return entry.kind() == AuditEntry.Kind.EVENT ? EVENTS : WARNINGS;
        }
    }

    private final Map<Shelf, NavigableSet<AuditLine>> shelves =
            Maps.toMap(EnumSet.allOf(Shelf.class), shelf -> new TreeSet<>(AuditLine.ORDER));
    private final AuditFile file;
    private long lastOrder;

    public AuditTrail(Path path) {
        file = new AuditFile(path);
        file.read().forEach(this::shelve);
    }

    /** Puts an entry after all others, and returns when it is on disk. */
    synchronized AuditLine add(AuditEntry entry) {
        AuditLine line = new AuditLine(Math.max(entry.timeMs(), lastOrder + 1), entry);
        merge(List.of(line));
        return line;
    }

    /** Takes another node's lines. With none, it only makes up for a write that has failed. */
    synchronized void merge(Collection<AuditLine> lines) {
        List<AuditLine> news = lines.stream().filter(this::shelve).collect(toList());
        if (!news.isEmpty() || file.isBehind()) {
            file.write(news, this::lines);
        }
    }

    /** Oldest first. */
    synchronized List<AuditLine> lines() {
        return all().sorted(AuditLine.ORDER).collect(toList());
    }

    /** The same on nodes that hold the same trail. */
    synchronized long digest() {
        return all().mapToLong(line -> line.text.hashCode()).sum();
    }

    Page<AuditEntry> read(AuditQuery query) {
        List<AuditEntry> found = lines().stream().map(line -> line.entry).filter(query::matches).collect(toList());
        int offset = Math.max(0, found.size() - query.limit());
        return Page.of(found.subList(offset, found.size()), found.size(), offset, query.limit());
    }

    /** Takes no lock, since the engine's thread calls it. */
    public Optional<Warning> warning() {
        return file.problem().map(WarningKind.AUDIT_FILE::warning);
    }

    private Stream<AuditLine> all() {
        return shelves.values().stream().flatMap(Collection::stream);
    }

    /** Tells whether the line is new, and late enough to be kept. */
    private boolean shelve(AuditLine line) {
        lastOrder = Math.max(lastOrder, line.order);
        Shelf shelf = Shelf.of(line.entry);
        NavigableSet<AuditLine> lines = shelves.get(shelf);
        return lines.add(line) && (lines.size() <= shelf.limit || lines.pollFirst() != line);
    }
}
