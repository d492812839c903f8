"""Whether a session worked. `findings` concludes from each call's facts, `summary` adds up any span of the results,
and `wording` puts that into words."""
