"""Reading TOML that was typed by hand, with a mend for each common slip."""

import codecs
import re
import tomllib
from typing import Any

from des.core.errors import InputError

_QUOTED = re.compile(r'"(?:[^"\\]|\\.)*"|\'[^\']*\'|#.*')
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
_AMOUNTS = {"value", "later_value", "size", "limit", "count", "earning"}


class _Dotted(float):
    """A number typed like 50.000, which is fifty to TOML and fifty thousand to much of the world."""


def decode(raw: bytes) -> str:
    """The text, whatever Notepad or a word processor saved it as."""
    try:
        text = raw.decode("utf-16" if raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig")
    except UnicodeDecodeError:
        text = raw.decode("cp1252", errors="replace")
    if "\0" in text:
        raise InputError("is not a text file. A game file is TOML; `des new` writes one to start from.")
    return re.sub(r"\r\n?", "\n", text).replace("\u00a0", " ")


def parse(text: str) -> dict[str, Any]:
    try:
        data = tomllib.loads(text, parse_float=_float)
    except (ValueError, RecursionError) as error:
        raise InputError(_explain(text, str(error))) from None
    return _settled(data, (), _AMOUNTS if "pool" in data else _AMOUNTS | {"pieces"})


def parse_value(text: str, key: str = "") -> Any:
    """A value typed after `KEY=`: TOML if it reads as such, else plain text. Nothing at all removes the key."""
    text = text.strip()
    tidy = text.lower() if text.lower() in ("true", "false") else re.sub(r"^(-?)\.(?=\d+$)", r"\g<1>0.", text)
    try:
        value = tomllib.loads(f"value = {tidy}", parse_float=_float)["value"]
    except (ValueError, RecursionError):
        return text or None
    value = _settled(value, tuple(key.split(".")), _AMOUNTS if "." in key else set())
    return value if isinstance(value, str | int | float | list | dict) else text


def _float(text: str) -> float:
    return _Dotted(text) if re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", text) else float(text)


def _settled(node: Any, path: tuple[str, ...], amounts: set[str]) -> Any:
    if isinstance(node, dict):
        return {key: _settled(item, (*path, key), amounts) for key, item in node.items()}
    if isinstance(node, list):
        return [_settled(item, path, amounts) for item in node]
    if isinstance(node, _Dotted) and amounts.intersection(path[:1] if path[0] == "pieces" else path):
        raise InputError(f"{node:.3f} could be {node:g} or {node * 1000:.0f}. Write the one you mean.", ".".join(path))
    return float(node) if isinstance(node, _Dotted) else node


def _explain(text: str, fault: str) -> str:
    lines = text.split("\n")
    found = re.search(r"at line (\d+)", fault)
    number = int(found[1]) if found else len(text.rstrip().split("\n"))
    line, cause = lines[number - 1].strip(), re.sub(r" \(at .*", "", fault)
    if re.search("overwrite|twice|Duplicate|redefine", cause):
        mend = "This key or table is given twice. Keep one. Each prize starts with [[prizes]], in double brackets."
    elif "Unescaped" in cause or "hex value" in cause:
        mend = "Write a path with forward slashes, or in single quotes."
    else:
        bare = _QUOTED.sub('""', line)
        mend = next((mend for slip, mend in _SLIPS.items() if re.search(slip, bare)), f"This is not TOML: {cause}.")
    return f"line {number}: {line[:120]}\n{mend}"
