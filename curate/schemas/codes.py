"""Codes are stored and matched. Their words are only shown, so they can change freely."""


class Wordings(dict[str, str]):
    """The words of each code."""

    def code(self, code: str, words: str) -> str:
        self[code] = words
        return code
