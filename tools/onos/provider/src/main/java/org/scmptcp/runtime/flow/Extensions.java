package org.scmptcp.runtime.flow;

import org.onosproject.net.DeviceId;
import org.onosproject.net.driver.Behaviour;
import org.onosproject.net.driver.DefaultDriverData;
import org.onosproject.net.driver.DefaultDriverHandler;
import org.onosproject.net.driver.Driver;
import org.onosproject.net.driver.DriverService;
import org.onosproject.net.flow.criteria.Criteria;
import org.onosproject.net.flow.criteria.Criterion;
import org.onosproject.net.flow.criteria.ExtensionSelector;
import org.onosproject.net.flow.instructions.ExtensionTreatment;
import org.onosproject.net.flow.instructions.Instruction;
import org.onosproject.net.flow.instructions.Instructions;
import org.onosproject.openflow.controller.ExtensionSelectorInterpreter;
import org.onosproject.openflow.controller.ExtensionTreatmentInterpreter;
import org.projectfloodlight.openflow.protocol.OFFactory;
import org.projectfloodlight.openflow.protocol.action.OFAction;
import org.projectfloodlight.openflow.protocol.oxm.OFOxm;

/**
 * Has a switch's driver translate a vendor's matches and actions, or throws {@link UnsupportedOperationException}.
 * An instance serves one batch or one poll, since an application may bring a new driver at any time.
 */
final class Extensions {
    private final DeviceId device;
    private final DriverService drivers;
    private Driver driver;

    Extensions(DeviceId device, DriverService drivers) {
        this.device = device;
        this.drivers = drivers;
    }

    DeviceId device() {
        return device;
    }

    OFOxm<?> write(ExtensionSelector selector, OFFactory factory) {
        return known(interpreter(ExtensionSelectorInterpreter.class).mapSelector(factory, selector), selector);
    }

    OFAction write(ExtensionTreatment treatment, OFFactory factory) {
        return known(interpreter(ExtensionTreatmentInterpreter.class).mapInstruction(factory, treatment), treatment);
    }

    Criterion read(OFOxm<?> field) {
        return Criteria.extension(known(interpreter(ExtensionSelectorInterpreter.class).mapOxm(field), field), device);
    }

    Instruction read(OFAction action) {
        return Instructions.extension(
                known(interpreter(ExtensionTreatmentInterpreter.class).mapAction(action), action), device);
    }

    private <T extends Behaviour> T interpreter(Class<T> type) {
        if (driver == null) {
            driver = drivers.getDriver(device);
        }
        if (!driver.hasBehaviour(type)) {
            throw new UnsupportedOperationException("the driver " + driver.name() + " has no " + type.getSimpleName());
        }
        return new DefaultDriverHandler(new DefaultDriverData(driver, device)).behaviour(type);
    }

    private <T> T known(T translation, Object original) {
        if (translation == null) {
            throw new UnsupportedOperationException("the driver " + driver.name() + " does not know " + original);
        }
        return translation;
    }
}
