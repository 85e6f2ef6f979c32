package org.scmptcp.app.cluster;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.google.common.collect.Maps;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.scmptcp.api.Warning;
import org.scmptcp.api.WarningKind;
import org.scmptcp.app.cluster.Peer.Edition;
import org.scmptcp.app.store.AtomicFile;
import org.scmptcp.app.store.ConfigFile;

/**
 * The files that every node keeps a copy of: the orders, the classes and the plan. A plan is too large for ONOS's
 * consistent stores.
 *
 * <p>Beside each file, {@code NAME.edition} says how recent it is, or its absence. A file without one, as a single node
 * leaves it, is as recent as its last change. One that no longer has its edition's size is older than any. A copy
 * is only ever replaced by a later edition. If a node joins with a later one, the leader fetches it and resigns.
 */
public final class ReplicatedFiles {
    private static final Pattern EDITION = Pattern.compile("1 (\\d{1,18}) (\\d{1,18}) (\\d{1,18}) (-?\\d{1,18})\\s*");
    private static final int MAX_EDITION_BYTES = 128;
    private static final long ABSENT = -1;

    private final Map<String, Path> paths;
    private final Runnable beforeReplacing;
    private final Map<String, Warning> problems = new ConcurrentHashMap<>();
    /** Only one fetch runs at a time. The object's own lock is for changing a file. */
    private final Object fetching = new Object();

    /** The callback comes before a file is replaced by another node's, with no change possible in between. */
    public ReplicatedFiles(List<Path> paths, Runnable beforeReplacing) {
        this.paths = Maps.uniqueIndex(paths, path -> path.getFileName().toString());
        this.beforeReplacing = beforeReplacing;
    }

    /** Takes no lock, so that a slow disk does not make this node look dead. */
    public Map<String, Edition> editions() {
        return Map.copyOf(Maps.transformValues(paths, ReplicatedFiles::edition));
    }

    boolean isBehind(Map<String, Edition> others) {
        return editions().entrySet().stream()
                .anyMatch(own -> others.getOrDefault(own.getKey(), Edition.NONE).isAfter(own.getValue()));
    }

    public Optional<Warning> problem() {
        return problems.values().stream().findAny();
    }

    /** The leader's change. The edition goes first, so that after a crash no two nodes give it different contents. */
    synchronized void change(LeaderLease lease, boolean clustered, Path path, boolean byOperator,
            ConfigFile.Change change) throws IOException {
        if (!lease.isValid()) {
            throw new IOException("this node is no longer sure that it leads");
        }
        if (clustered || Files.exists(label(path))) {
            Edition next = edition(path).next(lease, byOperator);
            stamp(path, next);
            change.make();
            stamp(path, next);
        } else {
            change.make();
        }
        problems.remove(path.getFileName().toString());
    }

    void copy(String name, OutputStream to) throws IOException {
        Path path = Optional.ofNullable(paths.get(name)).orElseThrow(() -> new IOException("no such file is shared"));
        DataOutputStream out = new DataOutputStream(to);
        try (InputStream content = open(path, out)) {
            content.transferTo(out);
        }
    }

    /** Files are replaced and never written to, so an open one stays as its header says. */
    private synchronized InputStream open(Path path, DataOutputStream header) throws IOException {
        Edition edition = edition(path);
        header.writeLong(edition.epochMs());
        header.writeLong(edition.count());
        header.writeLong(edition.upkeep());
        boolean exists = Files.exists(path);
        header.writeLong(exists ? Files.getLastModifiedTime(path).toMillis() : ABSENT);
        return exists ? Files.newInputStream(path) : InputStream.nullInputStream();
    }

    /** Fetches those of a node's editions that are later. What goes wrong becomes the {@link #problem}. */
    void catchUp(Peer peer, Map<String, Edition> theirs) {
        synchronized (fetching) {
            paths.forEach((name, path) -> {
                try {
                    if (theirs.getOrDefault(name, Edition.NONE).isAfter(edition(path))) {
                        fetch(peer, name, path);
                        problems.remove(name);
                    }
                } catch (IOException | IllegalStateException e) {
                    problems.put(name, WarningKind.COPY_FAILED.warning(
                            AtomicFile.problem(path, "copied from another node", new IOException(e.getMessage(), e))));
                }
            });
        }
    }

    private void fetch(Peer peer, String name, Path path) throws IOException {
        Path parcel = Files.createDirectories(path.getParent()).resolve(name + ".fetched");
        try {
            try (OutputStream out = Files.newOutputStream(parcel)) {
                peer.copy(name, out);
            }
            try (DataInputStream in = new DataInputStream(Files.newInputStream(parcel))) {
                replace(path, Edition.of(in.readLong(), in.readLong(), in.readLong()), in.readLong(), in);
            }
        } finally {
            Files.deleteIfExists(parcel);
        }
    }

    /** Here the edition goes last, so that after a crash the file is fetched again. */
    private synchronized void replace(Path path, Edition edition, long writtenAtMs, InputStream content)
            throws IOException {
        Edition old = edition(path);
        if (!edition.isAfter(old)) {
            return;
        }
        stamp(path, old);
        beforeReplacing.run();
        if (writtenAtMs == ABSENT) {
            Files.deleteIfExists(path);
        } else {
            AtomicFile.replace(path, content::transferTo);
            // A plan tells by this since when it is in force.
            Files.setLastModifiedTime(path, FileTime.fromMillis(writtenAtMs));
        }
        stamp(path, edition);
    }

    private static Edition edition(Path path) {
        try {
            Matcher label = EDITION.matcher(readLabel(path));
            if (!label.matches()) {
                return Edition.of(Math.max(0, Files.getLastModifiedTime(path).toMillis()), 0, 0);
            }
            return Long.parseLong(label.group(4)) != size(path) ? Edition.NONE : Edition.of(
                    Long.parseLong(label.group(1)), Long.parseLong(label.group(2)), Long.parseLong(label.group(3)));
        } catch (IOException e) {
            // It is not there, or of no use to anybody.
            return Edition.NONE;
        }
    }

    private static long size(Path path) throws IOException {
        return Files.exists(path) ? Files.size(path) : ABSENT;
    }

    private static String readLabel(Path path) throws IOException {
        try (InputStream in = Files.newInputStream(label(path))) {
            return new String(in.readNBytes(MAX_EDITION_BYTES), US_ASCII);
        } catch (NoSuchFileException e) {
            return "";
        }
    }

    /** The first number is the format, and the last the file's size. */
    private static void stamp(Path path, Edition edition) throws IOException {
        String text = "1 " + edition.epochMs() + " " + edition.count() + " " + edition.upkeep() + " " + size(path);
        AtomicFile.replace(label(path), out -> out.write((text + "\n").getBytes(US_ASCII)));
    }

    private static Path label(Path path) {
        return path.resolveSibling(path.getFileName() + ".edition");
    }
}
