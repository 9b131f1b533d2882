"""Runs `pectus-tf`, in this process or as a program."""

import json
import sys
import time
from importlib.resources import files

from click.testing import CliRunner
from jsonschema import Draft202012Validator

from pectus_tf.commands import main

PROGRAM = sys.executable, "-c", "from pectus_tf.commands import main; main()"
SCHEMA = json.loads(files("pectus_tf").joinpath("result.schema.json").read_text())


def invoke(*arguments, **env):
    return CliRunner().invoke(main, list(map(str, arguments)), env=env, catch_exceptions=False)


def run(*arguments, status=0, **env):
    done = invoke(*arguments, **env)
    assert done.exit_code == status, done.output
    return done


def run_json(*arguments, status=0, **env):
    """The one line that the command prints, checked against the schema."""
    fields = json.loads(run(*arguments, "--json", status=status, **env).stdout)
    Draft202012Validator(SCHEMA).validate(fields)
    return fields


def infer(*arguments):
    """The exit status and the JSON lines."""
    done = invoke("infer", "--json", *arguments)
    return done.exit_code, [json.loads(line) for line in done.stdout.splitlines()]


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)
