package org.scmptcp.app.testing;

import static org.mockito.ArgumentMatchers.any;
import static org.mockito.Mockito.doAnswer;
import static org.mockito.Mockito.mock;

import java.util.function.Function;
import org.scmptcp.app.runtime.EngineLoop;
import org.scmptcp.app.runtime.FaultLog;
import org.scmptcp.engine.Engine;

/** An engine loop that runs its tasks at once, against a mock engine. */
public final class Loops {
    private Loops() {
    }

    /** A real one, whose node always leads. */
    public static EngineLoop of(Engine engine) {
        return new EngineLoop(engine, () -> true, new FaultLog());
    }

    public static EngineLoop immediate(Engine engine) {
        EngineLoop loop = mock(EngineLoop.class);
        doAnswer(call -> {
            call.<Runnable>getArgument(0).run();
            return null;
        }).when(loop).run(any());
        doAnswer(call -> call.<EngineLoop.Event>getArgument(0).handle(engine, 0)).when(loop).handle(any());
        doAnswer(call -> call.<EngineLoop.Event>getArgument(0).handle(engine, 0)).when(loop).post(any());
        doAnswer(call -> call.<Function<Engine, ?>>getArgument(0).apply(engine)).when(loop).ask(any());
        return loop;
    }
}
