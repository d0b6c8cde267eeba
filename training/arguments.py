"""The options that the long trainings share."""

from argparse import ArgumentParser
from pathlib import Path


def timed_parser(description: str | None, *, minutes: float, rate: float) -> ArgumentParser:
    parser = ArgumentParser(description=description)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--resume", type=Path, help="weights to go on from")
    parser.add_argument("--minutes", type=float, default=minutes)
    parser.add_argument("--rate", type=float, default=rate)
    return parser


def training_parser(description: str | None, *, minutes: float, rate: float) -> ArgumentParser:
    parser = timed_parser(description, minutes=minutes, rate=rate)
    parser.add_argument("--data", type=Path, required=True, help="LongMemEval and Persona-Chat")
    parser.add_argument("--memora", type=Path, required=True)
    return parser
