"""Questions about a table whose other columns may hide a second id, date, count or ratio."""

from des.core.errors import InputError
from des.games.promotion.spec import headings
from des.tables.columns import Column
from des.tables.headers import ID, WHO, is_named
from des.tables.numbers import is_number
from des.tables.options import settle
from des.tables.reader import say_the_same
from des.tables.table import InputTable, quoted

MONEY = "(?!discount|tax|refund|tip).*(total|amount|sales|spend|spent|value|revenue|paid)"
"""Headings that mean money beside a column of quantities. With none, they may be the count."""
_NOT_A_COUNT = (
    r".*((?<!pa)id|code|price|cost|tax|vat|discount|profit|margin|balance|redeemed|used|zip)"
    r"|year|month|week|weekday|hour|age|time|day|tier"
    r"|(store|shop|branch|site|location|region|till|register|lane|cashier|table|product|item|sku"
    rf"|invoice|receipt|order|transaction|line|ticket|phone|{WHO})({ID})?"
)
_ROW_NUMBER = "(row|serial|s)?(no|nr|number)?|index"
_NOT_A_VISIT = (
    ".*(signup|signedup|join|regist|enrol|birth|expir|ship|deliver|due|export|updated|modified|first|last|since"
    "|report).*"
)
_MONTH = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
_LOOKS_LIKE_A_DATE = rf"\d+[-/.]\d+[-/.]\d+.*|(19|20)\d{{6}}|[3-6]\d{{4}}|.*\b({_MONTH}).*\d.*"


def question_the_date(table: InputTable) -> None:
    """A heading such as "Signup date" or "Created at" is the date of the visit only if nothing else could be."""
    column = table["date"]
    if "date" in table.options.columns or is_named(headings.DATE[0], column.heading):
        return
    dated = [other for other in table.others if other.matches(_LOOKS_LIKE_A_DATE).mean() > 0.5]
    rivals = [other for other in dated if not is_named(f"{_NOT_A_VISIT}|{_NOT_A_COUNT}", other.heading)]
    rivals += [other for other in table.others if is_named(headings.DATE[-1], other.heading) and _may_count(other)]
    if rivals:
        raise table.which_column("date", [column, *rivals])
    if is_named(_NOT_A_VISIT, column.heading):
        problem = f"{quoted(column.heading)} may not be the date of the visit."
        raise InputError(f"{table.name}: {problem}", "", settle("If it is, read it so", "columns.date", column.heading))


def question_columns(table: InputTable, role: str) -> None:
    """Stop if a column that is not read could be the player's id, or could count the pieces."""
    others = [column for column in table.others if column.heading]
    unknown = [column for column in others if not is_named(_NOT_A_COUNT, column.heading)]
    _question_the_player(table, unknown)
    if role in table.options.columns:
        return
    counts = [column for column in unknown if _may_count(column)]
    if role not in table and counts:
        names = [column.heading for column in counts]
        raise InputError(
            f"{table.name}: {' or '.join(map(quoted, names))} may count the pieces.",
            "",
            settle("If so, read it", f"columns.{role}", *names),
            settle("If each row is one piece, read no such column", f"columns.{role}", False),
        )
    if role in table and not is_named(role, table[role].heading):
        names_pieces = is_named(headings.PIECES[0], table[role].heading)
        rival = f".*{headings.TOKEN}.*" if names_pieces else f"(?!{MONEY}$).*"
        if rivals := [column for column in counts if is_named(rival, column.heading)]:
            raise table.which_column(role, [table[role], *rivals])


def _question_the_player(table: InputTable, unknown: list[Column]) -> None:
    """A bare "ID" may number the rows, and a "Card" or a "User" may be a brand of card or the cashier."""
    player = table["player"]
    if "player" in table.options.columns or is_named(f"player|{WHO}{ID}", player.heading):
        return
    if is_named("id", player.heading):
        rivals = [column for column in unknown if not is_named(f"{MONEY}|notes?|comments?", column.heading)]
    else:
        names = [column for column in table.others if is_named(f"(?!id$)({'|'.join(headings.PLAYER)})", column.heading)]
        rivals = [column for column in names if not say_the_same("player", player, column)]
    if rivals:
        raise table.which_column("player", [player, *rivals])


def question_the_forecast(table: InputTable) -> None:
    """Beside players' ids, a column such as "Frequency" or "Guests" need not count players."""
    ids = [column.heading for column in table.others if is_named("|".join(headings.PLAYER[:2]), column.heading)]
    if ids and "players" not in table.options.columns:
        counts = table["players"].heading
        raise InputError(
            f"{table.name} may have a row for each {quoted(ids[0])}, or count its players under {quoted(counts)}.",
            "",
            settle("Read a row as one player", "columns.player", ids[0]),
            settle("Or read it as a count of players", "columns.players", counts),
        )


def question_the_ratio(table: InputTable) -> None:
    """A "Number" may number the pieces, and a "Weight" may be in grams."""
    ratio = table["ratio"]
    if "ratio" in table.options.columns or not is_named("weight|number|n", ratio.heading):
        return
    figures = [column for column in table.others if column.heading and column.each(is_number, bool).mean() > 0.5]
    if rivals := [
        column for column in figures if not is_named(f"{_NOT_A_COUNT}|{MONEY}|{_ROW_NUMBER}", column.heading)
    ]:
        raise table.which_column("ratio", [ratio, *rivals])


def _may_count(column: Column) -> bool:
    """Whether it is mostly small whole numbers, and they would change the result."""
    if is_named(_ROW_NUMBER, column.heading) and len(column.texts) == len(column.rows):
        return False
    filled = ~column.equals("")
    whole = column.matches(r"-?\d{1,4}([.,]0+)?")
    return whole.sum() > filled.sum() / 2 and not column.matches(r"1([.,]0+)?").all()
