package org.scmptcp.app.label;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;

import com.google.common.io.BaseEncoding;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.scmptcp.app.runtime.FaultLog;
import org.scmptcp.app.store.RecordFile;
import org.scmptcp.engine.label.Alphabet;

class LabelRecordsTest {
    private static final Alphabet ALPHABET = Alphabet.of(List.of(7L, 0xffff_ff00L, 2L), Set.of(2L, 7L));

    private RecordFile records;
    private LabelRecords alphabets;

    @BeforeEach
    void open(@TempDir Path folder) {
        records = new RecordFile(folder.resolve("records"), new FaultLog());
        alphabets = new LabelRecords(records);
        alphabets.put("of:1", ALPHABET);
    }

    @AfterEach
    void close() {
        records.close();
    }

    private Map<String, Alphabet> recalled() {
        return new LabelRecords(records).alphabets();
    }

    @Test
    void portsKeepTheirPlacesUntilTheirSwitchIsForgotten() {
        alphabets.put("of:2", Alphabet.EMPTY);
        assertEquals(Map.of("of:1", ALPHABET, "of:2", Alphabet.EMPTY), recalled());

        alphabets.unlink("of:1");
        alphabets.forget("of:2");
        alphabets.unlink("of:2");
        assertEquals(Map.of("of:1", Alphabet.of(ALPHABET.ports(), Set.of())), recalled());
    }

    @Test
    void whatIsOnRecordIsNotWrittenAgain() {
        byte[] before = records.all().get("alphabet/of:1");
        LabelRecords successor = new LabelRecords(records);
        successor.put("of:1", ALPHABET);
        assertSame(before, records.all().get("alphabet/of:1"));
    }

    @Test
    void theLargestAlphabetIsKept() {
        List<Long> ports = LongStream.range(0, Alphabet.MAX_PORTS).boxed().collect(Collectors.toList());
        Alphabet largest = Alphabet.of(ports, Set.copyOf(ports));
        alphabets.put("of:1", largest);
        assertEquals(Map.of("of:1", largest), recalled());
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "020000", "010001000000", "010002000000000000000701000000000000000700"})
    void aBadRecordCostsOnlyItsOwnSwitch(String hex) {
        records.put("alphabet/of:2", BaseEncoding.base16().decode(hex));
        assertEquals(Map.of("of:1", ALPHABET), recalled());
    }
}
