package org.scmptcp.inspect.report;

import static org.junit.jupiter.api.Assertions.assertEquals;

import com.google.common.collect.Iterators;
import com.google.common.collect.Lists;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SpoolTest {
    @ParameterizedTest
    @ValueSource(ints = {1, 5000, 100_000, 10_000_000})
    void agreesWithAStableSortInMemory(int runBytes) throws IOException {
        Random random = new Random(runBytes);
        List<String> records = new ArrayList<>();
        try (Spool spool = new Spool(runBytes)) {
            for (int i = 0; i < 2000; i++) {
                int position = random.nextInt(300);
                records.add(position + " " + i + "x".repeat(random.nextInt(400)));
                spool.add(position, records.get(i).getBytes(StandardCharsets.UTF_8));
            }
            records.sort(Comparator.comparingInt(record -> Integer.parseInt(record.split(" ")[0])));
            assertEquals(records, Lists.newArrayList(
                    Iterators.transform(spool.sorted(), bytes -> new String(bytes, StandardCharsets.UTF_8))));
        }
    }
}
