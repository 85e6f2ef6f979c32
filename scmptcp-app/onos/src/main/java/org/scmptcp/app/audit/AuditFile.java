package org.scmptcp.app.audit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.scmptcp.api.AuditQuery;
import org.scmptcp.app.store.AtomicFile;

/** The trail on disk, one entry to a line. Lines are appended, and the file is written anew once it has doubled. */
final class AuditFile {
    static final int MAX_LINES = 2 * AuditQuery.MAX_LIMIT;

    /** More than so many of the longest lines take. */
    private static final int MAX_BYTES = 128 << 20;

    private final Path path;
    private volatile String readProblem;
    private volatile String writeProblem;
    /** Whether the file could not be read whole, and has yet to be set aside. */
    private boolean unreadable;
    /** How many more lines may be appended. None at first and after a failure, when it may end in half a line. */
    private int room;

    AuditFile(Path path) {
        this.path = path;
    }

    /** Reads what can be read. A last line that is cut short is what a crash leaves, and is ignored. */
    List<AuditLine> read() {
        List<AuditLine> found = new ArrayList<>();
        try (InputStream in = Files.newInputStream(path)) {
            String[] texts = new String(in.readNBytes(MAX_BYTES), UTF_8).replace("\uFEFF", "").split("\n", -1);
            int firstBad = 0;
            for (int number = 1; number <= texts.length; number++) {
                Optional<AuditLine> line = AuditLine.parse(texts[number - 1]);
                line.ifPresent(found::add);
                if (line.isEmpty() && firstBad == 0 && number < texts.length && !texts[number - 1].isBlank()) {
                    firstBad = number;
                }
            }
            if (firstBad > 0 || in.read() >= 0) {
                throw new IOException(firstBad > 0 ? "line " + firstBad + " is no entry" : "it is too long");
            }
        } catch (NoSuchFileException e) {
            return found;
        } catch (IOException e) {
            unreadable = true;
            readProblem = AtomicFile.problem(path, "read whole", e) + " " + found.size()
                    + " entries were read, and it is kept as " + aside().getFileName() + ".";
        }
        return found;
    }

    /** Returns when the news is on disk, or has failed to get there. The whole trail includes the news. */
    void write(Collection<AuditLine> news, Supplier<Collection<AuditLine>> whole) {
        try {
            if (news.size() <= room && Files.exists(path)) {
                Files.write(path, bytes(news), StandardOpenOption.APPEND, StandardOpenOption.DSYNC);
                room -= news.size();
            } else {
                rewrite(whole.get());
            }
            writeProblem = null;
        } catch (IOException e) {
            room = -1;
            writeProblem = AtomicFile.problem(path, "written", e);
        }
    }

    boolean isBehind() {
        return writeProblem != null;
    }

    /** Any thread may ask. */
    Optional<String> problem() {
        return Optional.ofNullable(writeProblem)
                .or(() -> Optional.ofNullable(readProblem).filter(text -> Files.exists(aside())));
    }

    private void rewrite(Collection<AuditLine> lines) throws IOException {
        if (unreadable && Files.exists(path)) {
            Files.move(path, aside(), StandardCopyOption.REPLACE_EXISTING);
        }
        unreadable = false;
        AtomicFile.replace(path, out -> out.write(bytes(lines)));
        room = MAX_LINES - lines.size();
    }

    private static byte[] bytes(Collection<AuditLine> lines) {
        return lines.stream().map(line -> line.text + "\n").collect(joining()).getBytes(UTF_8);
    }

    private Path aside() {
        return path.resolveSibling(path.getFileName() + ".unreadable");
    }
}
