"""Compiles the templates into the wheel, which saves each run about a tenth of a second."""

import sys
import tempfile

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class CompileTemplates(BuildHookInterface):
    def initialize(self, version, build_data):
        if version == "editable":  # a checkout always reads its templates afresh
            return
        sys.path.insert(0, self.root)
        from toolrows.writers.html import engine

        self.compiled = tempfile.TemporaryDirectory()
        engine.from_source().compile_templates(self.compiled.name, zip=None, ignore_errors=False)
        build_data["force_include"][self.compiled.name] = f"toolrows/{engine.COMPILED}"
