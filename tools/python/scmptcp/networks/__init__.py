"""Makes scenarios of the networks that others publish as GML, GraphML or node-link JSON."""
