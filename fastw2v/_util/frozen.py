"""A list and a dict that cannot be changed in place, so that words stay with their rows."""

from typing import Any, NoReturn


def _refuse(*_: Any, **__: Any) -> NoReturn:
    raise TypeError(
        "These words cannot be changed in place, as their rows or ids would not follow. Work on a "
        "copy(). To rename the words of vectors, assign a new list to .words; to choose or reorder "
        "them, use fastw2v.Vectors(words, vectors[words])."
    )


class FrozenList(list[Any]):
    append = clear = extend = insert = pop = remove = reverse = sort = _refuse
    __setitem__ = __delitem__ = __iadd__ = __imul__ = _refuse

    def __reduce__(self) -> tuple[Any, ...]:
        return FrozenList, (list(self),)


class FrozenDict(dict[Any, int]):
    clear = pop = popitem = setdefault = update = _refuse
    __setitem__ = __delitem__ = __ior__ = _refuse

    def __reduce__(self) -> tuple[Any, ...]:
        return FrozenDict, (dict(self),)
