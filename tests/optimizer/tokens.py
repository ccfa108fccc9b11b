"""The words of a table declaration or a query."""
import re

TOKEN = re.compile(r"\s*([$]?\w+|'[^']*'|::|<>|<=|>=|~=|\S)")


class CaseError(Exception):
    """A fault in a case's own text."""


class Tokens:
    def __init__(self, text):
        self.words = [word if word.startswith("'") else word.lower() for word in TOKEN.findall(text)]
        self.at = 0

    def peek(self, ahead=0):
        return self.words[self.at + ahead] if self.at + ahead < len(self.words) else ""

    def next(self):
        if not self.peek():
            self.fail("more")
        self.at += 1
        return self.words[self.at - 1]

    def take(self, phrase):
        """Moves past the phrase if it comes next."""
        words = phrase.split()
        found = self.words[self.at:self.at + len(words)] == words
        self.at += len(words) * found
        return found

    def take_any(self, *phrases):
        return next((phrase for phrase in phrases if self.take(phrase)), None)

    def expect(self, *phrases):
        return self.take_any(*phrases) or self.fail(" or ".join(phrases))

    def fail(self, wanted):
        raise CaseError(f"expected {wanted} at '{' '.join(self.words[self.at:self.at + 6])}'")

    def number(self):
        return int(self.next()) if self.peek().isdigit() else self.fail("a number")

    def several(self, read):
        """Items with commas between them."""
        items = [read()]
        while self.take(","):
            items.append(read())
        return items

    def enclosed(self, read):
        self.expect("(")
        item = read()
        self.expect(")")
        return item

    def listed(self, read):
        return self.enclosed(lambda: self.several(read))

    def skip_to(self, *words):
        """Moves to the first of the words outside parentheses, or to the end of the enclosing ones."""
        depth = 0
        while self.peek() and (depth or self.peek() not in (*words, ")") or self.words[self.at - 1] == "distinct"
                               and self.words[self.at - 2] in ("is", "not")):
            depth += {"(": 1, ")": -1}.get(self.next(), 0)

    def finish(self):
        if self.peek():
            self.fail("the end")
