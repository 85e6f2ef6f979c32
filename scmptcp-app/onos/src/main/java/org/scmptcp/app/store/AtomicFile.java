package org.scmptcp.app.store;

import com.google.common.base.Ascii;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Set;
import org.scmptcp.engine.settings.Setting;

/** Writes a file so that a crash leaves the old content or the new. */
public final class AtomicFile {
    private static final int MAX_CAUSE_LENGTH = 200;

    /** Writes a file's content, and leaves the stream open. */
    @FunctionalInterface
    public interface Content {
        void writeTo(OutputStream out) throws IOException;
    }

    private AtomicFile() {
    }

    /** For a file that only its owner may ever read. */
    static void replacePrivately(Path path, Content content) throws IOException {
        replace(path, content, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
    }

    public static void replace(Path path, Content content, FileAttribute<?>... attributes) throws IOException {
        Path draft = Files.createDirectories(path.getParent()).resolve(path.getFileName() + ".new");
        // One that a crash left would keep its own permissions.
        if (Files.isRegularFile(draft)) {
            Files.delete(draft);
        }
        try (FileChannel out =
                FileChannel.open(draft, Set.of(StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE), attributes)) {
            content.writeTo(Channels.newOutputStream(out));
            out.force(true);
        }
        Files.move(draft, path, StandardCopyOption.ATOMIC_MOVE);
    }

    /** A sentence for the operator. */
    public static String problem(Path path, String verb, IOException cause) {
        String text = cause instanceof FileSystemException ? cause.toString() : cause.getMessage();
        return "The file " + path + " cannot be " + verb + ": "
                + Setting.quote(Ascii.truncate(String.valueOf(text), MAX_CAUSE_LENGTH, "...")) + ".";
    }
}
