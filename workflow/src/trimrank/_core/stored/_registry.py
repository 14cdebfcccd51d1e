"""Which class has which stored name and fields, and the way from objects to records and back."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from trimrank._core.stored._fields import Field, Size, Sizes, inside, require, size_of

Class = TypeVar("Class", bound=type)

_CLASSES: dict[str, type] = {}
_NAMES: dict[type, str] = {}
_FIELDS: dict[type, dict[str, Field]] = {}
_COLLECTIONS = (list, tuple, set, frozenset)


@dataclass
class Record:
    """An object as plain data: its stored name, and its parameters and fields by their names."""

    name: str
    fields: dict[str, Any]


def stored(name: str | None, /, **fields: Field) -> Callable[[Class], Class]:
    """Let model files hold a class under `name`, which must never change.

    An estimator takes its public name, and a base class None. Its parameters are stored without
    being declared; `fields` are its fitted attributes, after those of its bases, and any
    parameters that prediction reads. Any other class is built as `cls(**fields)`.

    What the fields cannot say goes in a method `_check_stored(self, sizes)` that calls `require`.
    """

    def register(cls: Class) -> Class:
        _FIELDS[cls] = fields
        if name is not None:
            if _CLASSES.setdefault(name, cls).__qualname__ != cls.__qualname__:
                raise TypeError(f"Two classes are stored as {name!r}.")
            _CLASSES[name], _NAMES[cls] = cls, name
        return cls

    return register


class Part:
    """An object of one of the stored `classes`, or without any, an estimator of any class.

    It sees the sizes known so far, and `sizes` under the names that it uses. Those that it sets
    stay its own, but for the ones in `sets`.
    """

    def __init__(self, *classes: type, sets: tuple[str, ...] = (), **sizes: Size) -> None:
        self.classes, self.sets, self.sizes = classes, sets, sizes

    def load(self, value: Any, sizes: Sizes) -> Any:
        cls = _class_of(value)
        fits = issubclass(cls, self.classes) if self.classes else _is_estimator(cls)
        require(fits, f"cannot be a {value.name}")
        own = sizes | {name: size_of(size, sizes) for name, size in self.sizes.items()}
        part = _build(cls, value.fields, own)
        sizes.update({name: own[name] for name in self.sets})
        return part


class Plain:
    """Any value that can be stored, unchecked: for what prediction does not read."""

    def load(self, value: Any, sizes: Sizes) -> Any:
        if isinstance(value, Record):
            return _build(_class_of(value), value.fields, {})
        if type(value) in _COLLECTIONS:
            return type(value)(self.load(item, sizes) for item in value)
        if type(value) is dict:
            return {key: self.load(item, sizes) for key, item in value.items()}
        return value


class IfSet:
    """An attribute that a fitted estimator may lack."""

    def __init__(self, field: Field) -> None:
        self.field = field

    def load(self, value: Any, sizes: Sizes) -> Any:
        return self.field.load(value, sizes)


def to_record(value: Any, path: str = "") -> Any:
    """`value` with a `Record` for each object in it. `path` says where in the model it is."""
    kind = type(value)
    path = path or kind.__name__
    if kind in _NAMES:
        fields = _values(value).items()
        return Record(_NAMES[kind], {name: to_record(v, f"{path}.{name}") for name, v in fields})
    if kind in _COLLECTIONS:
        return kind(to_record(item, path) for item in value)
    if kind is dict:
        return {to_record(key, path): to_record(item, path) for key, item in value.items()}
    if isinstance(value, np.ndarray):
        for item in value.flat if value.dtype.hasobject else ():
            to_record(item, path)
        return value
    if value is None or kind in (bool, int, float, str, range) or isinstance(value, np.generic):
        return value
    advice = "Model files hold only trimrank's own classes, because loading must not run code."
    if kind.__module__.startswith("sklearn"):
        advice += " Use trimrank.trees.ExtraTrees as the comparator, or save this model with skops."
    elif kind.__module__.startswith("numpy.random"):
        advice = "Give random_state as a whole number."
    raise TypeError(f"Cannot save {path}, a {kind.__module__}.{kind.__name__}. {advice}")


def from_record(record: Record) -> Any:
    """The object, once every field in it is checked. Its class must have been imported."""
    with inside(str(record.name)):
        return _build(_class_of(record), record.fields, {})


def _class_of(record: Any) -> type:
    require(isinstance(record, Record), "is not an object")
    require(record.name in _CLASSES, "is not a class of trimrank")
    return _CLASSES[record.name]


def _is_estimator(cls: type) -> bool:
    return hasattr(cls, "get_params")


def _declared(cls: type) -> dict[str, Field]:
    bases = reversed(cls.__mro__)
    return {name: field for base in bases for name, field in _FIELDS.get(base, {}).items()}


def _values(instance: Any) -> dict[str, Any]:
    declared = _declared(type(instance))
    if not _is_estimator(type(instance)):
        return {name: getattr(instance, name) for name in declared}
    fitted = getattr(instance, "__sklearn_is_fitted__", lambda: True)()
    state = {
        name: getattr(instance, name) for name in declared if fitted and name in vars(instance)
    }
    return instance.get_params(deep=False) | state


def _build(cls: Any, values: dict[str, Any], sizes: Sizes) -> Any:
    declared = _declared(cls)
    if _is_estimator(cls):
        # A parameter that is newer than the file gets its default.
        parameters = {name: Plain() for name in cls._get_param_names() if name in values}
        instance = cls(**_load_fields(parameters, values, {}))
        defaults = instance.get_params(deep=False)
        if not values.keys() & (declared.keys() - defaults.keys()):
            return instance
        vars(instance).update(_load_fields(declared, defaults | values, sizes))
    else:
        instance = cls(**_load_fields(declared, values, sizes))
    for base in reversed(cls.__mro__):
        if "_check_stored" in vars(base):
            base._check_stored(instance, sizes)
    return instance


def _load_fields(fields: dict[str, Any], values: dict[str, Any], sizes: Sizes) -> dict[str, Any]:
    loaded = {}
    for name, field in fields.items():
        with inside(f".{name}"):
            if name in values:
                loaded[name] = field.load(values[name], sizes)
            else:
                require(isinstance(field, IfSet), "is missing")
    return loaded
