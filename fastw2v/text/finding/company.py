"""What stands around a string, and how much of that also stands around the text's names."""

from collections.abc import Sequence

import numpy as np

from fastw2v.text.finding.spelling import among, log_odds
from fastw2v.text.finding.strings import ALPHABET, Clues, Mentions, codes_of

_MEETING = "和与跟同对向见被叫给、"
_GOING = "在到往回去至于进入出上"
_STOPS = "，,；。！？”」\n"
_BEFORE = {"met": _MEETING, "gone_to": _GOING, "counted": "个那这位一些众两座条", "owned": "的"}
_JOINING = "、和与"
_SPEAKING = "道曰说问"
_INTRODUCING = "字号名唤称做作"
_SMOOTHING = 3
_MIXER = 397  # Spreads pairs of characters over the codes.


def _share(mentions: Mentions, values: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """The mean for each string, drawn towards 0 where mentions are few."""
    return np.asarray(np.bincount(mentions.owners, values, len(counts)) / (counts + 2))


def company_clues(codes: np.ndarray, mentions: Mentions, counts: np.ndarray) -> Clues:
    """How often each string stands where people do in any Chinese, or where things do."""
    before, after, beyond = (
        codes[mentions.starts - 1],
        codes[mentions.ends],
        codes[mentions.ends + 1],
    )
    is_last = among(_STOPS + "、", after)
    found = {name: among(characters, before) for name, characters in _BEFORE.items()} | {
        "opens_clause": among(_STOPS, before),
        "ends_clause": is_last,
        "speaks": among(_SPEAKING, after) | (among(_SPEAKING, beyond) & ~is_last),
        "entered": among("中里上内城之下", after),
        "called": among("“「", before) & among("，,！!", after),
        "introduced": among(_INTRODUCING, before) & is_last,
    }
    return {name: np.sqrt(_share(mentions, values, counts)) for name, values in found.items()}


def outside_names(mentions: Mentions, is_name: np.ndarray, size: int) -> Mentions:
    """The mentions that are not inside a longer name, as a given name is in a full one."""
    names, reach = mentions.where(is_name[mentions.owners]), np.zeros(size, np.int32)
    np.maximum.at(reach, names.starts, names.ends)
    reach = np.maximum.accumulate(reach)
    _, starts, ends = mentions
    return mentions.where((reach[starts] <= ends) & (reach[starts - 1] < ends))


def learned_clues(
    codes: np.ndarray, strings: Sequence[str], mentions: Mentions, chances: np.ndarray
) -> Clues:
    """Likeness to the strings that seem to be names so far, by their `chances`.

    This is how a book's own habits come to count, whether its people 曰 or 笑道.
    """
    owners, starts, ends = mentions
    counts = np.bincount(owners, minlength=len(strings))
    chance, say = chances[owners], 1 / (counts + 10)[owners]  # So that the hero does not decide.
    before, after = codes[starts - 1], codes[ends]
    after_two = (after * _MIXER + codes[ends + 1]) % ALPHABET

    def likeness(near: np.ndarray) -> np.ndarray:
        return _share(mentions, log_odds(near, chance, _SMOOTHING, say)[near], counts)

    def use_by_names(near: np.ndarray) -> np.ndarray:
        uses = np.bincount(near, chance * say, ALPHABET)
        return np.asarray(np.log1p(1000 * uses / uses.sum()))

    firsts, lasts = (codes_of("".join(string[at] for string in strings)) for at in (0, -1))
    precedes, follows = use_by_names(before), use_by_names(after)
    chance_of = dict(zip(strings, chances.tolist(), strict=True)).get
    head = np.array([max(chance_of(s[:-1], 0), chance_of(s[:-2], 0)) for s in strings])
    tail = np.array([chance_of(string[1:], 0) for string in strings])
    is_led = among(_MEETING + _GOING, firsts)
    is_own = (precedes[lasts] < 1) & (np.maximum(head, tail) < 0.5)
    return {
        "like_names_before": likeness(before),
        "like_names_after": likeness(after),
        "like_names_after_two": likeness(after_two),
        "first_precedes_names": precedes[firsts],
        "first_starts_names": use_by_names(codes[starts])[firsts],
        "last_follows_names": follows[lasts],
        "head_is_name": head,
        "name_and_follower": head * follows[lasts],
        "tail_is_name": tail * ~is_led,
        "leader_and_name": tail * is_led,
        "beside_names": np.sqrt(
            _share(mentions, _is_beside(codes, mentions, chance > 0.5), counts)
        ),
        "announces_name": is_own & _announces(mentions, chance > 0.5, counts, len(codes)),
    }


def _is_beside(codes: np.ndarray, mentions: Mentions, is_name: np.ndarray) -> np.ndarray:
    """Whether each mention is paired or listed with a name."""
    names, (starts_name, ends_name) = mentions.where(is_name), np.zeros((2, len(codes)), bool)
    starts_name[names.starts], ends_name[names.ends] = True, True
    _, starts, ends = mentions
    is_joint = among(_JOINING, codes)
    return np.asarray((is_joint & ends_name)[starts - 1] | (is_joint[ends] & starts_name[ends + 1]))


def _announces(
    mentions: Mentions, is_name: np.ndarray, counts: np.ndarray, size: int
) -> np.ndarray:
    """Whether each string often stands just before one and the same name."""
    names, name_at = mentions.where(is_name), np.full(size, -1, np.int32)
    name_at[names.starts] = names.owners
    owners, _, ends = mentions.where(name_at[mentions.ends] >= 0)
    pairs, times = np.unique(owners * np.int64(len(counts)) + name_at[ends], return_counts=True)
    most = np.zeros(len(counts), int)
    np.maximum.at(most, pairs // len(counts), times)
    return np.asarray(most >= np.maximum(3, counts / 10))
