"""SQL as a tree of pieces, which knows how to become smaller."""

# What may stand for any piece of a kind. An optional piece is a clause that a statement is valid without.
SIMPLEST = {"int": ["1"], "numeric": ["1.5"], "text": ["'a'::text"], "date": ["date '2024-01-02'"],
            "float8": ["1::float8"], "timestamp": ["timestamp '2024-01-02'"], "bpchar": ["'a'::bpchar"],
            "bool": ["true", "false"], "optional": [""]}


class Piece:
    """A format string and what fills it. Another piece of the same kind may take its place.

    One without a kind stays as it is. That is how a sort key which makes a result certain survives shrinking."""
    __slots__ = "kind", "form", "parts"

    def __init__(self, kind, form, *parts):
        self.kind, self.form, self.parts = kind, form, parts

    def __str__(self):
        return self.form.format(*self.parts) if self.parts else self.form

    def descendants(self):
        for part in self.parts:
            if isinstance(part, Piece):
                yield part
                yield from part.descendants()

    def replacements(self):
        simplest = [Piece(self.kind, text) for text in SIMPLEST.get(self.kind, [])]
        inner = [piece for piece in self.descendants() if piece.kind == self.kind]
        return simplest + inner if self.kind not in (None, "optional") else simplest


def listed(pieces, separator=", "):
    return Piece(None, separator.join(["{}"] * len(pieces)), *pieces)


def optional(form, *parts):
    return Piece("optional", form, *parts)


def shrink(root, still_fails):
    """Replaces pieces by simpler ones for as long as still_fails(sql). An invalid statement must not fail."""
    def weight():
        return sum(1 for _ in root.descendants()), len(str(root))

    def simplify(piece):
        before, old = weight(), (piece.form, piece.parts)
        for other in piece.replacements():
            piece.form, piece.parts = other.form, other.parts
            if weight() < before and still_fails(str(root)):
                return True
            piece.form, piece.parts = old
        return False

    def visit(piece):
        changed = simplify(piece)
        return any([visit(part) for part in piece.parts if isinstance(part, Piece)]) or changed

    while visit(root):
        pass
    return str(root)
