"""Contact plans in the formats of other tools, turned into ours and into scenarios."""
