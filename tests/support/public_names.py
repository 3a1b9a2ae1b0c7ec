"""The commands, options, variables and keys of a thrice, each as one line of text."""

import argparse
from typing import get_args

import click
from pydantic import BaseModel


def of_click(name, command):
    yield name
    for option in command.params:
        if isinstance(option, click.Option):
            flags = (*option.opts, *option.secondary_opts)
            choices = getattr(option.type, "choices", ())
            yield from (f"{name} {it}" for it in flags)
            yield from (f"{name} {flags[0]}={it}" for it in choices)
            yield from [f"{name} ${option.envvar}"] if option.envvar else []
    for word, child in getattr(command, "commands", {}).items():
        yield from of_click(f"{name} {word}", child)


def of_argparse(parser):
    yield parser.prog
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            yield from (it for child in action.choices.values() for it in of_argparse(child))
        else:
            start = "".join(f"{it}=" for it in action.option_strings[:1])
            yield from (f"{parser.prog} {it}" for it in action.option_strings)
            yield from (f"{parser.prog} {start}{it}" for it in action.choices or ())


def of_file(path, annotation):
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        for name, field in annotation.model_fields.items():
            yield f"{path}.{field.alias or name}"
            yield from of_file(f"{path}.{field.alias or name}", field.annotation)
    for inner in get_args(annotation):
        yield from of_file(path, inner)
