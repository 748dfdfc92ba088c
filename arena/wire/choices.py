"""Enums of the protocol, as the words that people use for them: `ENTRY_OPEN` is `open`."""

from collections.abc import Mapping
from functools import cache
from typing import Any

from google.protobuf.descriptor import EnumDescriptor

from arena.errors import InvalidInput, either, quoted


@cache
def words_of(enum: EnumDescriptor) -> Mapping[int, str]:
    """By number. 0 is `unspecified`."""
    prefix = enum.values_by_number[0].name.removesuffix("UNSPECIFIED")
    return {value.number: value.name.removeprefix(prefix).lower() for value in enum.values}


def choice_to_wire(enum: Any, word: str | None) -> Any:
    """None is left unspecified."""
    numbers = {word: number for number, word in words_of(enum.DESCRIPTOR).items() if number}
    if word is not None and word not in numbers:
        name = _name_of(enum)
        raise InvalidInput(f"{name} is {either(numbers)}, not {quoted(str(word))}")
    return 0 if word is None else numbers[word]


def choice_from_wire(enum: Any, number: int) -> Any:
    """None if it is unspecified."""
    if (word := words_of(enum.DESCRIPTOR).get(number)) is None:
        raise InvalidInput(f"this arena knows no {_name_of(enum)} number {number}")
    return word if number else None


def _name_of(enum: Any) -> str:
    return str(enum.DESCRIPTOR.values[0].name).removesuffix("_UNSPECIFIED").lower()
