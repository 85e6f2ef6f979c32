package org.scmptcp.app.driver;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.stream.Stream;
import org.onosproject.codec.CodecContext;
import org.onosproject.net.behaviour.ExtensionTreatmentResolver;
import org.onosproject.net.driver.AbstractHandlerBehaviour;
import org.onosproject.net.driver.Behaviour;
import org.onosproject.net.driver.Driver;
import org.onosproject.net.flow.ExtensionTreatmentCodec;
import org.onosproject.net.flow.instructions.ExtensionTreatment;
import org.onosproject.net.flow.instructions.ExtensionTreatmentType;
import org.onosproject.openflow.controller.ExtensionTreatmentInterpreter;
import org.projectfloodlight.openflow.protocol.OFFactory;
import org.projectfloodlight.openflow.protocol.action.OFAction;
import org.scmptcp.app.pipeline.OvsAction;

/** The behaviours of the {@link OvsDriver}. It knows {@link OvsAction}, and leaves all else to the stock driver. */
public final class OvsInterpreter extends AbstractHandlerBehaviour
        implements ExtensionTreatmentInterpreter, ExtensionTreatmentResolver {
    private static final String TYPE = "type";
    private static final String STEP = "step";
    private static final String ZONE = "zone";

    @Override
    public boolean supported(ExtensionTreatmentType type) {
        return OvsAction.TYPE.equals(type) || stock(ExtensionTreatmentInterpreter.class).supported(type);
    }

    @Override
    public OFAction mapInstruction(OFFactory factory, ExtensionTreatment treatment) {
        return OvsAction.TYPE.equals(treatment.type()) ? OvsAction.of(treatment).toOpenFlow(factory)
                : stock(ExtensionTreatmentInterpreter.class).mapInstruction(factory, treatment);
    }

    @Override
    public ExtensionTreatment mapAction(OFAction action) {
        return OvsAction.of(action).map(ExtensionTreatment.class::cast)
                .orElseGet(() -> stock(ExtensionTreatmentInterpreter.class).mapAction(action));
    }

    @Override
    public ExtensionTreatment getExtensionInstruction(ExtensionTreatmentType type) {
        return OvsAction.TYPE.equals(type) ? new OvsAction()
                : stock(ExtensionTreatmentResolver.class).getExtensionInstruction(type);
    }

    @Override
    public ObjectNode encode(ExtensionTreatment treatment, CodecContext context) {
        if (!OvsAction.TYPE.equals(treatment.type())) {
            return stock(ExtensionTreatmentCodec.class).encode(treatment, context);
        }
        OvsAction action = OvsAction.of(treatment);
        return context.mapper().createObjectNode()
                .put(TYPE, OvsAction.TYPE.type()).put(STEP, action.step().name()).put(ZONE, action.zone());
    }

    @Override
    public ExtensionTreatment decode(ObjectNode json, CodecContext context) {
        return json != null && json.path(TYPE).asInt() == OvsAction.TYPE.type()
                ? new OvsAction(OvsAction.Step.valueOf(json.path(STEP).asText()), json.path(ZONE).asInt())
                : stock(ExtensionTreatmentCodec.class).decode(json, context);
    }

    /** The switch's own driver may be one that extends ours. */
    private <T extends Behaviour> T stock(Class<T> behaviour) {
        return lineage(data().driver()).filter(driver -> driver.name().equals(OvsDriver.STOCK)).findFirst()
                .orElseThrow().createBehaviour(data(), behaviour);
    }

    private static Stream<Driver> lineage(Driver driver) {
        return Stream.concat(Stream.of(driver), driver.parents().stream().flatMap(OvsInterpreter::lineage));
    }
}
