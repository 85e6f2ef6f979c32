"""The bundled ONOS: assembling it, running it and talking to it."""
