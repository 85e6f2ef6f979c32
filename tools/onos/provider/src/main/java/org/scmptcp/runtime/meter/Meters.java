package org.scmptcp.runtime.meter;

import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.onosproject.net.DeviceId;
import org.onosproject.net.meter.Band;
import org.onosproject.net.meter.DefaultBand;
import org.onosproject.net.meter.DefaultMeter;
import org.onosproject.net.meter.DefaultMeterFeatures;
import org.onosproject.net.meter.Meter;
import org.onosproject.net.meter.MeterFailReason;
import org.onosproject.net.meter.MeterFeatures;
import org.onosproject.net.meter.MeterId;
import org.onosproject.net.meter.MeterOperation;
import org.onosproject.net.meter.MeterState;
import org.projectfloodlight.openflow.protocol.OFFactory;
import org.projectfloodlight.openflow.protocol.OFMeterFeatures;
import org.projectfloodlight.openflow.protocol.OFMeterFlags;
import org.projectfloodlight.openflow.protocol.OFMeterMod;
import org.projectfloodlight.openflow.protocol.OFMeterModCommand;
import org.projectfloodlight.openflow.protocol.OFMeterModFailedCode;
import org.projectfloodlight.openflow.protocol.OFMeterStats;
import org.projectfloodlight.openflow.protocol.meterband.OFMeterBand;

/** Translates meters to OpenFlow and back. */
final class Meters {
    private static final Map<MeterOperation.Type, OFMeterModCommand> COMMANDS = Map.of(
            MeterOperation.Type.ADD, OFMeterModCommand.ADD,
            MeterOperation.Type.MODIFY, OFMeterModCommand.MODIFY,
            MeterOperation.Type.REMOVE, OFMeterModCommand.DELETE);
    private static final Map<OFMeterModFailedCode, MeterFailReason> REASONS = Map.of(
            OFMeterModFailedCode.METER_EXISTS, MeterFailReason.EXISTING_METER,
            OFMeterModFailedCode.INVALID_METER, MeterFailReason.INVALID_METER,
            OFMeterModFailedCode.BAD_RATE, MeterFailReason.BAD_RATE,
            OFMeterModFailedCode.BAD_BURST, MeterFailReason.BAD_BURST,
            OFMeterModFailedCode.BAD_BAND, MeterFailReason.BAD_BAND,
            OFMeterModFailedCode.OUT_OF_METERS, MeterFailReason.OUT_OF_METERS,
            OFMeterModFailedCode.OUT_OF_BANDS, MeterFailReason.OUT_OF_BANDS);

    private Meters() {
    }

    static OFMeterMod write(MeterOperation operation, OFFactory factory) {
        Meter meter = operation.meter();
        Set<OFMeterFlags> flags =
                EnumSet.of(meter.unit() == Meter.Unit.PKTS_PER_SEC ? OFMeterFlags.PKTPS : OFMeterFlags.KBPS);
        if (meter.isBurst()) {
            flags.add(OFMeterFlags.BURST);
        }
        return factory.buildMeterMod()
                .setCommand(COMMANDS.get(operation.type()))
                .setMeterId(((MeterId) meter.meterCellId()).id())
                .setFlags(flags)
                .setMeters(meter.bands().stream()
                        .map(band -> write(band, meter.isBurst() ? band.burst() : 0, factory))
                        .collect(Collectors.toList()))
                .build();
    }

    /** A poll gives a meter's counters, and nothing of its rates. */
    static Meter read(DeviceId device, OFMeterStats stats) {
        DefaultMeter meter = (DefaultMeter) DefaultMeter.builder()
                .forDevice(device)
                .withCellId(MeterId.meterId(stats.getMeterId()))
                .withBands(List.of(DefaultBand.builder().ofType(Band.Type.DROP).build()))
                .build();
        meter.setState(MeterState.ADDED);
        meter.setLife(stats.getDurationSec());
        meter.setProcessedPackets(stats.getPacketInCount().getValue());
        meter.setProcessedBytes(stats.getByteInCount().getValue());
        meter.setReferenceCount(stats.getFlowCount());
        return meter;
    }

    /** The features are null if the switch did not tell them. Only the number of meters is used. */
    static MeterFeatures read(DeviceId device, OFMeterFeatures features) {
        return features == null || features.getMaxMeter() == 0 ? DefaultMeterFeatures.noMeterFeatures(device)
                : DefaultMeterFeatures.builder().forDevice(device)
                        .withStartIndex(1).withEndIndex(features.getMaxMeter()).build();
    }

    static MeterFailReason read(OFMeterModFailedCode code) {
        return REASONS.getOrDefault(code, MeterFailReason.UNKNOWN);
    }

    private static OFMeterBand write(Band band, long burst, OFFactory factory) {
        return band.type() == Band.Type.REMARK
                ? factory.meterBands().buildDscpRemark()
                        .setRate(band.rate()).setBurstSize(burst).setPrecLevel(band.dropPrecedence()).build()
                : factory.meterBands().drop(band.rate(), burst);
    }
}
