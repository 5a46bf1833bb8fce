"""The headings of a table of ratings, and how its header is found."""

from itertools import pairwise

from des.tables.headers import WHO, Form, Names, Places
from des.tables.numbers import is_number

GUEST: Names = (f"{WHO}s?(name)?|(your|first|full)?name|who|people", f"{WHO}?id")
GIFT: Names = ("(gift|present|item)s?(name)?",)
RATING: Names = ("(rating|score|value|utility|stars)s?",)


class GuestsByGifts(Form):
    """A row a guest. The gifts may have any names, so the header is known by the guests' column or by its place."""

    def header(self, head: list[list[str]]) -> tuple[int, Places] | None:
        filled = [(position, row) for position, row in enumerate(head) if any(row)]
        for (position, row), (_, below) in pairwise(filled):
            width = sum(map(bool, row))
            heads = any(map(is_number, below)) or (width >= max(3, sum(map(bool, below))) and not self.places(below))
            if (guest := self.places(row).get("guest")) and width > 1 and heads:
                return position, {"guest": guest}
        for (position, row), (_, below) in pairwise([] if "guest" in self.given else filled):
            corner, *rated = [place for place, cell in enumerate(below) if cell]
            gifts = [row[place] for place in rated if place < len(row) and row[place]]
            if rated and len(gifts) == len(rated) and all(is_number(below[place]) for place in rated):
                is_data = row[corner] and any(map(is_number, gifts))
                return None if is_data or is_number(below[corner]) else (position, {"guest": [corner]})
        return None


RATING_BY_ROW = Form({"guest": GUEST, "gift": GIFT, "rating": RATING})
GUEST_BY_ROW = GuestsByGifts({"guest": GUEST})
