package org.scmptcp.engine.storm;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import com.google.common.base.Throwables;
import com.google.common.collect.EvictingQueue;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.function.Supplier;
import org.scmptcp.engine.fake.Fabric;
import org.scmptcp.engine.fake.Nic;

/** A storm's chance: what it does to frames, copies and rules while it rages, and the diary of its events. */
final class Weather {
    /** Longer than the engine waits for a rule set. */
    static final int HUNG_MS = 11_000;
    private static final int MAX_EVENTS = 60;

    final Random random;
    boolean raging = true;

    private final Fabric fabric;
    private final long seed;
    private final Runnable check;
    private final List<Supplier<String>> diary = new ArrayList<>();

    /** The check runs after each delayed event. */
    Weather(Fabric fabric, long seed, Runnable check) {
        this.fabric = fabric;
        this.seed = seed;
        this.check = check;
        // The first numbers of neighbouring seeds would be alike.
        random = new Random(new SplittableRandom(seed).nextLong());
        fabric.installMs = rules -> !raging ? Fabric.INSTALL_MS
                : oneIn(200) ? HUNG_MS : (oneIn(12) ? -1 : 1) * dataplaneMs();
        fabric.removeMs = () -> raging ? dataplaneMs() : Fabric.INSTALL_MS;
        fabric.setupMs = () -> raging ? dataplaneMs() : 0;
        fabric.holdMs = fabric.setupMs;
        fabric.plainMs = () -> raging ? dataplaneMs() / 4 : 0;
        int distanceMs = any(List.of(0, 0, 50));
        fabric.copyMs = packet -> !raging ? 0 : oneIn(12) ? -1 : distanceMs + random.nextInt(oneIn(20) ? 500 : 30);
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

    /** Runs the second part of a fault. */
    void after(int mostMs, String what, Object subject, Runnable event) {
        fabric.time.after(random.nextInt(mostMs), () -> {
            note(what, subject);
            event.run();
            check.run();
        });
    }

    List<String> diary() {
        return diary.stream().map(Supplier::get).collect(toList());
    }

    /** Plays a storm, and says what went wrong in it. */
    Optional<String> failure(Runnable storm, boolean withDiary) {
        try {
            storm.run();
            return Optional.empty();
        } catch (AssertionError | RuntimeException e) {
            return Optional.of("seed " + seed + " at " + fabric.time.nowMs() + " ms: "
                    + Throwables.getStackTraceAsString(e).lines()
                            .filter(line -> !line.startsWith("\t") || line.contains("scmptcp"))
                            .limit(withDiary ? 50 : 5).collect(joining("\n"))
                    + (withDiary ? "\n" + String.join("\n", diary())
                            + "\nThe engine's last events:\n" + journal() : ""));
        }
    }

    private String journal() {
        Queue<String> last = EvictingQueue.create(MAX_EVENTS);
        fabric.engine.reports().eventsAfter(0).events()
                .forEach(event -> last.add(event.atMs + " ms: " + event.message()));
        return String.join("\n", last);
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
