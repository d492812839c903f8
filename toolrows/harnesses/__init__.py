"""Everything that is known about each harness, in a folder of its own. `registry` lists them."""
