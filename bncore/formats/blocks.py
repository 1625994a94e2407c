"""The shape that Hugin's and Netica's files share: `header { key = value; … }`, nested."""

import re
from dataclasses import dataclass, field

import numpy as np

from bncore.errors import BncoreError, LimitError
from bncore.model.tables import Array

STRING = r'"(?:[^"\\]++|\\.)*+"'
_PIECE = re.compile(rf'((?:{STRING}|[^"{{}};]++)*+)([{{}};])', re.DOTALL)
_WORD = re.compile(rf'{STRING}|[^\s(),"]+', re.DOTALL)
_WORD_OR_COMMA = re.compile(rf"{_WORD.pattern}|,", re.DOTALL)
_ESCAPE = re.compile(r"\\\n[ \t]*(?:\\\|)?|\\(.)", re.DOTALL)
_DEEPEST = 20
_MOST_PIECES = 2_000_000


@dataclass
class Block:
    header: str
    line: int
    values: dict[str, str] = field(default_factory=dict)
    blocks: list[Block] = field(default_factory=list)

    def words(self, key: str) -> list[str]:
        """A value's strings and bare words, whatever brackets and commas are among them."""
        return [_unquoted(word) for word in _WORD.findall(self.values.get(key, ""))]

    def entries(self, key: str) -> list[str]:
        """As `words`, but with "" where nothing stands before a comma, so that places are kept."""
        entries = []
        last = ","
        for token in _WORD_OR_COMMA.findall(self.values.get(key, "")):
            if token != ",":
                entries.append(_unquoted(token))
            elif last == ",":
                entries.append("")
            last = token
        return entries

    def has(self, key: str) -> bool:
        """Whether the value is there, and is more than an empty list."""
        return _WORD.search(self.values.get(key, "")) is not None

    def text(self, key: str) -> str:
        return "".join(self.words(key)).strip()

    def numbers(self, key: str) -> Array:
        listed = self.values.get(key, "").translate({40: " ", 41: " ", 44: " "}).split()
        try:
            return np.array(listed, dtype=np.float64)
        except ValueError as error:
            raise self.fault(
                f'its "{key}" holds {str(error).rpartition(": ")[2][:40]}, which is not a number'
            ) from None

    def fault(self, problem: str) -> BncoreError:
        return BncoreError(f"Line {self.line}, {self.header[:80]}: {problem}.")


def _unquoted(word: str) -> str:
    if not word.startswith('"'):
        return word
    return _ESCAPE.sub(
        lambda match: {"n": "\n", "t": "\t", "r": "", None: ""}.get(match[1], match[1]), word[1:-1]
    )


def read_blocks(text: str, comment: str, kind: str) -> Block:
    """The whole file as one block. `comment` is a pattern."""
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    # An unclosed string runs to the end, so that no later quote is tried again.
    text = re.sub(
        rf'({STRING}|".*)|{comment}',
        lambda m: m[1] or "\n" * m[0].count("\n"),
        text,
        flags=re.DOTALL,
    )
    stack = [Block("", 1)]
    line = 1
    end = 0
    for _ in range(_MOST_PIECES):
        if not (match := _PIECE.match(text, end)):
            break
        (piece, mark) = match.groups()
        end = match.end()
        start = line + piece[: len(piece) - len(piece.lstrip())].count("\n")
        line += piece.count("\n")
        key, equals, value = piece.partition("=")
        if mark == "{":
            stack[-1].blocks.append(Block(" ".join(piece.split()), start))
            stack.append(stack[-1].blocks[-1])
        elif equals and len(key.split()) == 1:
            stack[-1].values[key.strip()] = value
        elif piece.strip():
            raise BncoreError(f'Line {start}: this is not valid {kind} at "{piece.strip()[:40]}".')
        if mark == "}":
            stack.pop()
        if not 0 < len(stack) <= _DEEPEST:
            raise BncoreError(
                f"Line {line}: the braces do not match, or are nested over {_DEEPEST} deep."
            )
    else:
        raise LimitError(f"The file has more than {_MOST_PIECES:,} entries, which is the limit.")
    if len(stack) > 1 or text[end:].strip():
        raise BncoreError(
            f"Line {line}: the file ends in the middle of a block or a string, so it is not valid "
            f"{kind}."
        )
    return stack[0]
