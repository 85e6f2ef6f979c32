package org.scmptcp.sim;

import com.fasterxml.jackson.annotation.JsonAutoDetect;
import com.fasterxml.jackson.annotation.PropertyAccessor;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategy;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Throwables;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ForkJoinTask;
import java.util.concurrent.Semaphore;
import org.scmptcp.engine.settings.Settings;

/**
 * Plays jobs for the launcher: one JSON job per line in, and one result per line out, in the same order. A job whose
 * input is refused has the result {@code {"badInput": cause}}, and one that fails {@code {"error": cause}}.
 */
public final class Main {
    private static final int MAX_JOBS_IN_HAND = 64;
    static final ObjectMapper JSON = new ObjectMapper()
            .setPropertyNamingStrategy(PropertyNamingStrategy.SNAKE_CASE)
            .setVisibility(PropertyAccessor.FIELD, JsonAutoDetect.Visibility.ANY)
            .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES);

    private Main() {
    }

    public static void main(String[] args) throws IOException, InterruptedException {
        BufferedReader in = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        PrintStream out = new PrintStream(System.out, true, StandardCharsets.UTF_8);
        // What a plug-in prints must not get among the results.
        System.setOut(System.err);
        ExecutorService players = Executors.newWorkStealingPool();
        Semaphore room = new Semaphore(MAX_JOBS_IN_HAND);
        CompletableFuture<Void> written = CompletableFuture.completedFuture(null);
        for (String line = in.readLine(); line != null; line = in.readLine()) {
            room.acquire();
            String job = line;
            CompletableFuture<String> result = CompletableFuture.supplyAsync(() -> play(job).toString(), players)
                    .exceptionally(e -> problem("error", Throwables.getStackTraceAsString(e.getCause())).toString());
            written = written.thenAcceptBoth(result, (earlier, text) -> out.println(text))
                    .whenComplete((done, failure) -> room.release());
        }
        written.join();
        // A plug-in may have left a thread running.
        System.exit(0);
    }

    private static ObjectNode play(String line) {
        Job job;
        Settings settings;
        try {
            job = JSON.readValue(line, Job.class);
            settings = job.engineSettings();
        } catch (JsonProcessingException | IllegalArgumentException e) {
            return problem("badInput", "the engine's settings: " + e.getMessage());
        }
        try {
            job.catalog().require(settings.get(Settings.POLICY));
        } catch (IllegalArgumentException e) {
            return problem("badInput", e.getMessage());
        }
        if (!job.bound) {
            return Recording.play(job, settings);
        }
        // On a constellation it takes as long as the run, so an idle core may take it meanwhile.
        ForkJoinTask<Double> bound = ForkJoinTask.adapt(() -> Bound.geometricMeanMbps(job)).fork();
        ObjectNode result = Recording.play(job, settings);
        result.putObject("bound").put("geometricMeanMbps", bound.join());
        return result;
    }

    private static ObjectNode problem(String kind, String cause) {
        return JSON.createObjectNode().put(kind, cause);
    }
}
