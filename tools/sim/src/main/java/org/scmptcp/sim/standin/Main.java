package org.scmptcp.sim.standin;

import static java.util.stream.Collectors.toList;

import com.fasterxml.jackson.annotation.JsonAutoDetect;
import com.fasterxml.jackson.annotation.PropertyAccessor;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.base.CaseFormat;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/**
 * Reads a script as one line of JSON, and then obeys a word on each line until its input ends: {@code announce} has the
 * antennas send ARPs, and {@code start} begins the play. Every line is answered with a report, as one line of JSON.
 */
public final class Main {
    private static final long TICK_MS = 4;
    private static final int TRACES_A_TURN = 256;
    private static final String END = "";

    private final ObjectMapper json;
    private final Stage stage;
    private final Play play;
    private final Queue<String> words = new ConcurrentLinkedQueue<>();
    private final long startNs = System.nanoTime();

    private Main(String line) throws IOException {
        json = new ObjectMapper().setVisibility(PropertyAccessor.FIELD, JsonAutoDetect.Visibility.ANY);
        Script script = json.readValue(line, Script.class);
        stage = new Stage(script);
        play = new Play(stage, script);
    }

    public static void main(String[] args) throws IOException {
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        Main main = new Main(input.readLine());
        Thread reader = new Thread(() -> {
            input.lines().forEach(main.words::add);
            main.words.add(END);
        });
        reader.setDaemon(true);
        reader.start();
        main.run();
    }

    private void run() throws IOException {
        ByteBuffer received = ByteBuffer.allocateDirect(1 << 17);
        for (String word = null; !END.equals(word); word = words.poll()) {
            if (word != null) {
                obey(word);
            }
            stage.selector.select(key -> {
                catchUp();
                ((Channel) key.attachment()).serve(received);
            }, stage.traces.isEmpty() ? TICK_MS : 1);
            catchUp();
            for (int left = TRACES_A_TURN; left > 0 && !stage.traces.isEmpty(); left--) {
                stage.traces.remove().run();
            }
            stage.unflushed.forEach(Channel::flush);
            stage.unflushed.clear();
        }
    }

    private void catchUp() {
        stage.time.runUntil((System.nanoTime() - startNs) / 1000);
    }

    private void obey(String word) throws IOException {
        if (word.equals("announce")) {
            play.antennas.forEach(Antenna::announce);
        } else if (word.equals("start")) {
            play.start();
        }
        System.out.println(json.writeValueAsString(report()));
    }

    private Map<String, Object> report() {
        Map<String, Object> report = new LinkedHashMap<>();
        report.put("connections", play.connections.stream().filter(Connection::isRunning).count());
        report.put("workingConnections", play.connections.stream().filter(Connection::works).count());
        report.put("subflows", play.subflows().filter(Subflow::works).count());
        report.put("steeredSubflows", play.subflows().filter(Subflow::isSteered).count());
        report.put("meanHops",
                play.subflows().filter(Subflow::works).mapToInt(each -> each.forth.hops).average().orElse(0));
        report.put("rules", play.switches.stream().mapToInt(each -> each.rules.size()).sum());
        report.put("flowRules",
                play.switches.stream().flatMap(each -> each.rules.stream()).filter(rule -> rule.namesFlow).count());
        report.put("rulesBySwitch", play.switches.stream().map(each -> each.rules.size()).collect(toList()));
        report.put("meters", play.switches.stream().mapToInt(each -> each.meters.size()).sum());
        report.put("refusals", stage.refusals);
        for (Stage.Event event : Stage.Event.values()) {
            report.put(CaseFormat.UPPER_UNDERSCORE.to(CaseFormat.LOWER_CAMEL, event.name()), stage.countOf(event));
        }
        return report;
    }
}
