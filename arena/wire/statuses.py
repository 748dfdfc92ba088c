"""Errors as gRPC status codes, and back."""

from grpc import StatusCode

from arena import errors

_CODES: dict[type[errors.ArenaError], StatusCode] = {
    errors.InvalidInput: StatusCode.INVALID_ARGUMENT,
    errors.NotFound: StatusCode.NOT_FOUND,
    errors.AlreadyExists: StatusCode.ALREADY_EXISTS,
    errors.Refused: StatusCode.FAILED_PRECONDITION,
    errors.OverLimit: StatusCode.RESOURCE_EXHAUSTED,
    errors.Unauthenticated: StatusCode.UNAUTHENTICATED,
    errors.Forbidden: StatusCode.PERMISSION_DENIED,
    errors.Replaced: StatusCode.ABORTED,
    errors.Unavailable: StatusCode.UNAVAILABLE,
}
_ERRORS = {code: kind for kind, code in _CODES.items()} | {
    StatusCode.DEADLINE_EXCEEDED: errors.Unavailable,
    StatusCode.CANCELLED: errors.Unavailable,
}


def status_of(error: errors.ArenaError) -> StatusCode:
    kinds = type(error).__mro__
    return next((_CODES[kind] for kind in kinds if kind in _CODES), StatusCode.UNKNOWN)


def error_of(code: StatusCode, details: str | None) -> errors.ArenaError:
    return _ERRORS.get(code, errors.ArenaError)(details or code.name.lower())
