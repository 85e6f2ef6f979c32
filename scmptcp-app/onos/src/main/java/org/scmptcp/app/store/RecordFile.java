package org.scmptcp.app.store;

import static com.google.common.base.Preconditions.checkArgument;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.scmptcp.app.runtime.FaultLog;
import org.scmptcp.app.runtime.Time;
import org.scmptcp.app.runtime.Worker;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Records in memory and, a moment later, in a file that only its owner can read. Changes are appended, and the file is
 * written anew once it has doubled. Those who put records bound their number. A crash loses the last 100 ms or so.
 *
 * <p>An embedded store such as H2's MVStore would not be less code. {@link RecordLog} would have to stay, to read what
 * release 0.1.0 wrote, and so would most of this class: the file's permissions, a map that answers while the disk is
 * full, the retries, and the reading of a damaged file as far as it goes. MVStore closes itself at a failed write.
 */
public final class RecordFile implements Records, AutoCloseable {
    public static final String NAME = "scmptcp-records";
    private static final long WRITE_MS = 100;
    private static final long RETRY_MS = 5000;
    private static final long SLACK_BYTES = 1 << 20;

    private final Logger log = LoggerFactory.getLogger(getClass());
    private final Path path;
    private final Map<String, byte[]> records = new ConcurrentHashMap<>();
    private final Set<String> changed = ConcurrentHashMap.newKeySet();
    private final Worker writer;
    private volatile String readProblem;
    private volatile String writeProblem;
    /** Whether the file on disk could not be read whole, and has yet to be set aside. */
    private boolean unreadable;
    /** The size at which the file is written anew. At first and after a failure it may end in half an entry. */
    private long maxBytes = -1;
    private long retryAtMs = Long.MIN_VALUE;

    /** Reads what can be read. A file that cannot be read whole is kept under another name. */
    public RecordFile(Path path, FaultLog faults) {
        this.path = path;
        load();
        writer = new Worker("records", 1, faults);
        writer.every(WRITE_MS, this::flushIfDue);
    }

    @Override
    public void put(String key, byte[] value) {
        checkArgument(value.length < RecordLog.MAX_BODY_BYTES / 2, "the record %s is too long", key);
        records.put(key, value);
        changed.add(key);
    }

    @Override
    public void remove(String key) {
        if (records.remove(key) != null) {
            changed.add(key);
        }
    }

    @Override
    public Map<String, byte[]> all() {
        return new HashMap<>(records);
    }

    /** Why records were lost, or are not being kept, as a sentence for the operator. */
    public Optional<String> problem() {
        return Optional.ofNullable(writeProblem).or(() -> Optional.ofNullable(readProblem));
    }

    /** Returns when everything is on disk. */
    @Override
    public void close() {
        writer.stop();
        flush();
    }

    private synchronized void load() {
        try (InputStream in = new BufferedInputStream(Files.newInputStream(path))) {
            RecordLog.read(in, records);
        } catch (NoSuchFileException e) {
            log.debug("There are no records yet", e);
        } catch (IOException e) {
            unreadable = true;
            readProblem = AtomicFile.problem(path, "read whole", e) + " " + records.size()
                    + " records were read, and it is kept as " + aside().getFileName() + ".";
            log.warn(readProblem);
        }
    }

    private synchronized void flushIfDue() {
        if (Time.nowMs() >= retryAtMs) {
            flush();
        } else {
            // The next attempt writes everything.
            changed.clear();
        }
    }

    /** Returns when the changes so far are on disk, or have failed to get there. */
    synchronized void flush() {
        if (changed.isEmpty() && writeProblem == null) {
            return;
        }
        try {
            if (maxBytes < 0 || Files.size(path) > maxBytes) {
                rewrite();
            } else {
                append();
            }
            writeProblem = null;
        } catch (IOException e) {
            maxBytes = -1;
            retryAtMs = Time.nowMs() + RETRY_MS;
            writeProblem = AtomicFile.problem(path, "written", e);
        }
    }

    private void rewrite() throws IOException {
        if (unreadable && Files.exists(path)) {
            Files.move(path, aside(), StandardCopyOption.REPLACE_EXISTING);
        }
        unreadable = false;
        changed.clear();
        AtomicFile.replacePrivately(path, file -> {
            OutputStream out = new BufferedOutputStream(file);
            RecordLog.writeHeader(out);
            for (Map.Entry<String, byte[]> record : records.entrySet()) {
                RecordLog.writeEntry(out, record.getKey(), record.getValue());
            }
            out.flush();
        });
        maxBytes = 2 * Files.size(path) + SLACK_BYTES;
    }

    private void append() throws IOException {
        try (FileChannel file = FileChannel.open(path, StandardOpenOption.APPEND)) {
            OutputStream out = new BufferedOutputStream(Channels.newOutputStream(file));
            for (String key : List.copyOf(changed)) {
                changed.remove(key);
                RecordLog.writeEntry(out, key, records.get(key));
            }
            out.flush();
            file.force(false);
        }
    }

    private Path aside() {
        return path.resolveSibling(path.getFileName() + ".unreadable");
    }
}
