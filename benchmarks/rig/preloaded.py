"""Imported once, by the process from which commands are forked."""

import gc
import importlib

for _name in (
    "api.cli.backup",
    "api.cli.export",
    "api.cli.cast",
    "api.cli.flags",
    "api.cli.init",
    "api.cli.serve",
    "api.cli.turn",
    "benchmarks.rig.forked",
    "gateway.rulesets.tempest.mail_words",
    "gateway.rulesets.tempest.resolution.release",
    "gateway.rulesets.tempest.ruleset",
    "sqlalchemy.dialects.postgresql.psycopg",
    "sqlalchemy.dialects.sqlite",
    "psycopg",
):
    importlib.import_module(_name)
importlib.import_module("api.web.sections").sections_for("tempest")
importlib.import_module("sqlalchemy.orm").configure_mappers()
gc.freeze()
