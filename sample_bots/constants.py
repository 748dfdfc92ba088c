"""Letting one bot have its own value for a module's constant, as in `counter?CAUTION=0.3`."""

from typing import Any


class _Constant:
    def __init__(self, module: dict[str, Any]) -> None:
        self._module = module

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, bot: object, owner: type) -> Any:
        return self._module[self._name]


def constant_of(module: dict[str, Any]) -> Any:
    """A class attribute that follows the module's constant of the same name, until it is set."""
    return _Constant(module)
