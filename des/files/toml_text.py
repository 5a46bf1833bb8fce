"""Reading TOML that was typed by hand, with a mend for each common slip."""

import re
import tomllib
from typing import Any

from des.core.errors import InputError
from des.core.keys import MAX_DEPTH
from des.core.spec import DottedNumber

_TEXTS = r""""{3}(?:[^\\]|\\[\s\S])*?(?:"{3}|\Z)|'{3}[\s\S]*?(?:'{3}|\Z)|"(?:[^"\\\n]|\\.)*+"?|'[^'\n]*'?"""
_QUOTED = re.compile(rf"({_TEXTS})|#[^\r\n]*")
"""Text in quotes, as a group, or a comment."""
_TOO_DEEP = f"tables and lists may lie at most {MAX_DEPTH} deep, and a key may have as many parts."
_SLIPS = {
    r"[\u201c\u201d\u201e\u2018\u2019]": 'Replace the curly quotes with straight ones: "like this".',
    r"[\u2212\u2013\u2014]": "Replace the long dash with a plain minus sign.",
    r"[$\u20ac\u00a3]\s*\d|\d\s*[$\u20ac\u00a3]": "Write amounts without a currency sign or separators, such as 50000.",
    r"\d\s*%": "Write a share as a fraction: 0.25 for 25%.",
    r"=\s*-?[1-9]\d{0,2}([,. ]\d{3})*[, ]\d{3}(?!\d|\s*=)": "Remove the thousands separator: write 50000 or 50_000.",
    r"=\s*-?\d+,\d+(?!\d|\s*=)": "Use a decimal point, not a comma: 0.25.",
    r"=\s*-?\.\d": "Put a zero before the point: 0.25.",
    r"=\s*(True|False|TRUE|FALSE|[Yy]es|[Nn]o)\b": "Write true or false, in small letters.",
    r"=\s*\[?\s*(?!true|false|nan|inf)[^\W\d]": 'Put text in straight quotes: pacing = "early".',
    r"^\s*[^\s=\[]+ +[^\s=][^=]*=": 'Put a name that has spaces in quotes: "Wall Street" = 12.',
    r"^[^=]*:": "Write key = value, with an equals sign.",
}


def tidied(text: str) -> str:
    """Without the line ends and no-break spaces of Notepad or a word processor."""
    if "\0" in text:
        raise InputError("is not a text file. A game file is TOML; `des new` writes one to start from.")
    return re.sub(r"\r\n?", "\n", text).replace("\u00a0", " ")


def parse(text: str) -> dict[str, Any]:
    _check_keys(text, "")
    try:
        data = tomllib.loads(text, parse_float=_float)
    except (ValueError, RecursionError) as error:
        raise InputError(_explain(text, str(error))) from None
    for key, value in data.items():
        _check_depth(value, key, 1)
    return data


def _check_keys(text: str, key: str) -> None:
    """tomllib's memory grows as the square of a key's parts."""
    if any(part.count(".") >= MAX_DEPTH for part in re.split(r"[,=\n]", _QUOTED.sub("", text))):
        raise InputError(_TOO_DEEP, key)


def parse_value(text: str, key: str = "") -> Any:
    """A value typed after `KEY=`: TOML if it reads as such, else plain text. Nothing at all removes the key."""
    text = text.strip()
    if "=" in text:
        _check_keys(text, key)
    tidy = text.lower() if text.lower() in ("true", "false") else re.sub(r"^(-?)\.(?=\d+$)", r"\g<1>0.", text)
    try:
        value = tomllib.loads(f"value = {tidy}", parse_float=_float)["value"]
    except (ValueError, RecursionError):
        return text or None
    _check_depth(value, key, 0)
    return value if isinstance(value, str | int | float | list | dict) else text


def refuse_thousands(text: str, key: str) -> None:
    """For counts with commas between, where 1,500 must not pass for 1 and 500."""
    if re.fullmatch(r"\d{1,3}(,\d{3})+", text := text.strip()):
        one, several = text.replace(",", ""), text.replace(",", ", ")
        raise InputError(f'"{text}" could be one count or several. Write {one}, or "{several}".', key)


def _float(text: str) -> float:
    return DottedNumber(text) if re.fullmatch(r"\+?[1-9]\d{0,2}\.\d{3}", text) else float(text)


def _check_depth(node: Any, key: str, depth: int) -> None:
    if depth > MAX_DEPTH:
        raise InputError(_TOO_DEEP, key)
    if isinstance(node, dict | list):
        for item in node.values() if isinstance(node, dict) else node:
            _check_depth(item, key, depth + 1)


def _explain(text: str, fault: str) -> str:
    lines = text.split("\n")
    found = re.search(r"at line (\d+)", fault)
    number = int(found[1]) if found else len(text.rstrip().split("\n"))
    line, cause = lines[number - 1].strip()[:500], re.sub(r" \(at .*", "", fault)
    if re.search("overwrite|twice|Duplicate|redefine", cause):
        mend = "This key or table is given twice. Keep one. Each prize starts with [[prizes]], in double brackets."
    elif "Unescaped" in cause or "hex value" in cause:
        mend = "Write a path with forward slashes, or in single quotes."
    else:
        bare = _QUOTED.sub('""', line)
        mend = next((mend for slip, mend in _SLIPS.items() if re.search(slip, bare)), f"This is not TOML: {cause}.")
    return f"line {number}: {line[:120]}\n{mend}"
