package org.scmptcp.app.store;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.common.collect.Maps;
import com.google.common.io.BaseEncoding;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.scmptcp.app.runtime.FaultLog;

class RecordFileTest {
    @TempDir
    Path folder;

    private Path path() {
        return folder.resolve("config/records");
    }

    private static Map<String, String> texts(Map<String, byte[]> records) {
        return new HashMap<>(Maps.transformValues(records, BaseEncoding.base16()::encode));
    }

    private Map<String, String> reopened() {
        try (RecordFile file = new RecordFile(path(), new FaultLog())) {
            assertEquals(Optional.empty(), file.problem());
            return texts(file.all());
        }
    }

    @Test
    void keepsRandomChangesPrivatelyInAFileOfBoundedSize() throws IOException {
        Random random = new Random(1);
        Map<String, byte[]> expected = new HashMap<>();
        for (int run = 0; run < 3; run++) {
            try (RecordFile file = new RecordFile(path(), new FaultLog())) {
                for (int i = 0; i < 600; i++) {
                    String key = "k" + random.nextInt(20);
                    byte[] value = new byte[random.nextInt(20_000)];
                    random.nextBytes(value);
                    file.put(key, value);
                    expected.put(key, value);
                    key = "k" + random.nextInt(60);
                    file.remove(key);
                    expected.remove(key);
                    if (i % 10 == 0) {
                        file.flush();
                    }
                }
            }
            assertEquals(texts(expected), reopened());
            assertTrue(Files.size(path()) < 2_000_000);
            assertEquals("rw-------", PosixFilePermissions.toString(Files.getPosixFilePermissions(path())));
        }
    }

    @Test
    void readsFormatOne() throws IOException {
        Files.createDirectories(path().getParent());
        Files.write(path(), BaseEncoding.base16().decode("73634D50544350207265636F72647301"
                + "000000066EC6AC2F0001610101029925880C" + "000000048FFDDCD800016201B8944F52"
                + "000000048FFDDCD8000162004AFFCC51"));
        assertEquals(Map.of("a", "0102"), reopened());
    }

    @Test
    void aCrashLosesOnlyTheLastEntryAndDamageIsNeverReadAsARecord() throws IOException {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        RecordLog.writeHeader(out);
        RecordLog.writeEntry(out, "a", new byte[] {1});
        int first = out.size();
        RecordLog.writeEntry(out, "b", new byte[] {2});
        byte[] whole = out.toByteArray();
        for (int at = first; at < whole.length; at++) {
            Map<String, byte[]> read = new HashMap<>();
            RecordLog.read(new ByteArrayInputStream(whole, 0, at), read);
            byte[] damaged = whole.clone();
            damaged[at] ^= 0x10;
            assertEquals("entry 2 is damaged", assertThrows(IOException.class,
                    () -> RecordLog.read(new ByteArrayInputStream(damaged), read)).getMessage());
            assertEquals(Map.of("a", "01"), texts(read));
        }
    }

    @Test
    void aLaterFormatIsReportedAndSetAside() throws IOException {
        Files.createDirectories(path().getParent());
        Files.writeString(path(), "scMPTCP records\u0009more");
        try (RecordFile file = new RecordFile(path(), new FaultLog())) {
            assertTrue(file.problem().orElseThrow().contains("format 9"));
            file.put("a", new byte[] {1});
        }
        assertEquals("scMPTCP records\u0009more", Files.readString(folder.resolve("config/records.unreadable")));
        assertEquals(Map.of("a", "01"), reopened());
    }

    @Test
    void aFailedWriteIsReportedAndMadeUpFor() throws IOException {
        try (RecordFile file = new RecordFile(path(), new FaultLog())) {
            Files.createFile(path().getParent());
            file.put("a", new byte[] {1});
            file.flush();
            assertTrue(file.problem().orElseThrow().contains("cannot be written"));
            Files.delete(path().getParent());
        }
        assertEquals(Map.of("a", "01"), reopened());
    }
}
