"""The launcher, the bundled ONOS and the lab."""
