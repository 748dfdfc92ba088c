"""Messages as plain dicts and lists, the way that people expect JSON to look."""

from typing import Any

from google.protobuf.message import Message

from arena.wire.choices import words_of


def plain(message: Message) -> dict[str, Any]:
    """Every field by its own name. Numbers stay numbers; `SEASON_STATE_PLAYING` is `playing`."""
    values = {}
    for field in message.DESCRIPTOR.fields:
        value = getattr(message, field.name)
        if field.is_repeated:
            values[field.name] = [_plain_value(field, each) for each in value]
        elif not field.has_presence or message.HasField(field.name):
            values[field.name] = _plain_value(field, value)
    return values


def _plain_value(field: Any, value: Any) -> Any:
    if field.message_type:
        return plain(value)
    if field.enum_type:
        return words_of(field.enum_type).get(value, "unspecified")
    return value
