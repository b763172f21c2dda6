"""Which encoding some bytes are in."""

import codecs
import re

from fastw2v.io import archives

SAY_ENCODING = "name its encoding, as in encoding='gb18030', 'cp1252' or 'utf-16-le'"

# chardet gives even a few sound words over 0.015. It takes damaged Chinese or Korean for another
# alphabet, mostly at under 0.01 but at up to 0.03, where real words of that alphabet get 0.1.
_LEAST_CONFIDENCE = 0.01
_LEAST_FOR_AN_ALPHABET = 0.05
# A few Chinese names can pass for Korean or Russian, so another guess needs a clear lead over GBK.
_FEW_BYTES = 200
_CLEAR_LEAD = 3
# Enough to tell, and short enough that stray bytes further on do not mislead chardet.
_SAMPLE_BYTES = 1 << 13
_WIDE_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)
# Bytes that, alone in ASCII text, are damage and not some encoding's accent, quote or euro sign.
_NO_LETTERS = re.compile(rb"\xe2\x80|[\x81\x8d\x8f\x90\x9d\xfe\xff]|(?<!\d)(?<!\d )\x80(?! ?\d)")
_DOCUMENTS = {
    b"%PDF-": "a PDF document",
    b"{\\rtf": "an RTF document",
    b"\xd0\xcf\x11\xe0": "an old Office document (.xls or .doc)",
    b"PAR1\x15": "a Parquet table",
}


def check_is_text(head: bytes, name: str) -> None:
    for magic, kind in _DOCUMENTS.items():
        if head.startswith(magic):
            raise ValueError(f"{name} is {kind}, not text. Save it as plain text or leave it out.")
    if archives.is_tar(head) or archives.is_zip(head):
        raise ValueError(
            f"{name} is an archive or an Office document, not text. Unpack it and pass its files, "
            "or save it as plain text."
        )


def is_plain(data: bytes) -> bool:
    """Whether `data` is ASCII, which reads the same in most encodings and so tells none."""
    is_iso_2022 = b"\x1b" in data and b"\x1b$" in data
    return data.isascii() and b"\0" not in data and not is_iso_2022


def is_self_evident(head: bytes) -> bool:
    """Whether the bytes alone leave no doubt about their encoding."""
    return head.startswith(_WIDE_MARKS) or (not head.isascii() and _is_utf8(_without_nuls(head)))


def detect_encoding(data: bytes, name: str) -> str:
    """The codec for `data`, which starts at a character. Where that is in doubt, an error."""
    if not data.startswith(_WIDE_MARKS):
        data = _without_nuls(data)
    if _is_utf8(data):
        return "utf-8"
    import chardet

    sample = _telling_part(data)
    guess, *others = chardet.detect_all(
        sample, True, compat_names=False, prefer_superset=True, no_match_encoding=None
    )
    if (encoding := guess["encoding"]) is None:
        raise ValueError(f"{name} is not text. Leave the file out, or {SAY_ENCODING}.")
    text = sample.decode(encoding, "replace")
    is_alphabet = len(text) == len(sample) > 2 * len(text.encode("ascii", "ignore"))
    least = _LEAST_FOR_AN_ALPHABET if is_alphabet else _LEAST_CONFIDENCE
    if len(sample) < _FEW_BYTES:
        chinese = (other["confidence"] for other in others if other["encoding"] == "gb18030")
        least = max(least, _CLEAR_LEAD * next(chinese, 0))
    if guess["confidence"] < least:
        raise ValueError(
            f"The encoding of {name} cannot be told, as it has too few telling words or some "
            f"damaged bytes. Please {SAY_ENCODING}."
        )
    # Where the sample fits both, the rest is likelier to be in the commoner one.
    return "cp1252" if text == sample.decode("cp1252", "replace") else encoding


def _without_nuls(data: bytes) -> bytes:
    """Without padding and stray NULs. UTF-16 and binary files have too many, and keep theirs."""
    if b"\0" not in data or len(re.findall(b"\0+", data.rstrip(b"\0"))) > 1 + len(data) / 100:
        return data
    return data.replace(b"\0", b"")


def _is_utf8(data: bytes) -> bool:
    """Also with damage: chardet would take that for cp1252, and every accent would be garbled."""
    if data.isascii() or b"\0" in data:
        return is_plain(data)
    # The last byte of a few words is a letter; that of a book is half a character.
    text, used = codecs.utf_8_decode(data, "ignore", len(data) < _FEW_BYTES)
    unread = used - len(text.encode())
    if 0 < unread <= min(16, len(data) / 100) and _NO_LETTERS.sub(b"", data).isascii():
        return True
    accented = len(text) - len(text.encode("ascii", "ignore"))
    margin = 2 if len(data) < _FEW_BYTES else 1  # In a few words, GBK spells some UTF-8 by chance.
    return margin * unread <= accented or data.startswith(codecs.BOM_UTF8)


def _telling_part(data: bytes) -> bytes:
    """The start, with long stretches of ASCII shortened: among them, Korean passes for Latin."""
    if not data.isascii() and b"\0" not in data and not data.startswith(_WIDE_MARKS):
        data = re.sub(rb"[\0-\x7f]{80,}", lambda run: run[0][:40] + run[0][-40:], data)
    return data[:_SAMPLE_BYTES]
