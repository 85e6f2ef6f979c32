package org.scmptcp.engine.storm;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.function.Supplier;
import org.scmptcp.engine.fake.Fabric;
import org.scmptcp.engine.fake.Nic;

/** A storm's chance: what it does to frames and to rules while it rages, and the diary of its events. */
final class Weather {
    /** Longer than the engine waits for a rule set. */
    static final int HUNG_MS = 11_000;

    final Random random;
    final List<Supplier<String>> diary = new ArrayList<>();
    boolean raging = true;

    private final Fabric fabric;

    Weather(Fabric fabric, long seed) {
        this.fabric = fabric;
        // The first numbers of neighbouring seeds would be alike.
        random = new Random(new SplittableRandom(seed).nextLong());
        fabric.installMs = rules -> !raging ? Fabric.INSTALL_MS
                : oneIn(200) ? HUNG_MS : (oneIn(12) ? -1 : 1) * dataplaneMs();
        fabric.removeMs = () -> raging ? dataplaneMs() : Fabric.INSTALL_MS;
    }

    boolean oneIn(int times) {
        return random.nextInt(times) == 0;
    }

    <T> T any(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    void note(String what, Object subject) {
        long nowMs = fabric.time.nowMs();
        diary.add(() -> nowMs + " ms: " + what + " " + subject);
    }

    /** Loses, repeats and reorders frames on their way to the first switch. */
    void send(Nic from, byte[] frame, long countedBytes) {
        for (int copies = !raging ? 1 : oneIn(8) ? 0 : oneIn(8) ? 2 : 1; copies > 0; copies--) {
            fabric.time.after(raging ? random.nextInt(oneIn(20) ? 500 : 15) : 0,
                    () -> fabric.send(from, frame, countedBytes));
        }
    }

    /** Tells whether a frame is lost after the last switch, when the engine may have seen it. */
    boolean loses() {
        return raging && oneIn(12);
    }

    private long dataplaneMs() {
        return 1 + random.nextInt(oneIn(8) ? 900 : 30);
    }
}
