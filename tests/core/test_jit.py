"""Users' rules when compiled, and the disk cache."""

import importlib.util
import math
import random
from contextlib import suppress
from types import ModuleType

import cloudpickle
import numpy as np
import pytest

import des
from des.core.loops import compile_loop
from des.core.own_rules import adopt, by_number
from des.core.progress import watching

STEP, TABLE = 1, np.array([10, 20])


@des.rule
def stepped(number):
    return number + STEP


@des.rule
def priced(number):
    return TABLE[0] * stepped(number)


def compiled(function):
    call = by_number([function])
    return compile_loop(lambda number: call(0, number), sources=None)


def test_a_rule_is_compiled_afresh_when_what_it_reads_changes(monkeypatch):
    first = adopt(priced)
    assert adopt(priced) is adopt(first) is first and compiled(priced)(1) == 20
    monkeypatch.setitem(globals(), "STEP", 2)
    assert adopt(priced) is not first and compiled(priced)(1) == 30
    monkeypatch.setitem(globals(), "TABLE", np.array([7]))
    assert compiled(priced)(1) == compiled(cloudpickle.loads(cloudpickle.dumps(priced)))(1) == 21


def test_so_is_one_that_reads_through_a_module_or_a_default():
    settings = ModuleType("settings")
    settings.inner = ModuleType("inner")
    exec("import des\nSTEP = 1\nstepped = des.rule(lambda number: number + STEP)", vars(settings.inner))
    settings.FIRST, scale = 80, np.array([1])

    @des.rule
    def reads(number, scale=scale):
        return settings.FIRST * scale[0] + settings.inner.stepped(number) + int(np.sqrt(number)) + des.OPEN

    assert compiled(reads)(0) == reads(0) == 80 and adopt(reads) is adopt(reads)
    settings.FIRST = 20
    assert compiled(reads)(0) == 20
    settings.inner.STEP = 5
    assert compiled(reads)(0) == 24
    before, scale[0] = adopt(reads), 2
    assert adopt(reads) is not before


@des.rule
def risky(number):
    case, k = number // 1000, number % 1000
    if case == 0:
        return 7 % (3 - k % 4)
    if case == 1:
        return TABLE[k]
    if case == 2:
        return int(8 * 2 ** (1 - k))
    if case == 3:
        return 10**k % 7
    if case == 4:
        product = 1
        for factor in range(1, k + 2):
            product *= factor
        return product % 11
    if case == 5:
        return (1 << k) % 7 + (8 >> k)
    if case == 6:
        return math.sqrt(1 - k) > 0.5
    if case == 7:
        return (1.5 - k) ** 0.5 > 0.5
    if case == 8:
        return round(10.0**k) % 7
    for price in TABLE:
        if price > k:
            dearest = price
    return dearest + (k > 0)


def test_a_compiled_rule_gives_pythons_answer_or_fails():
    loop = compiled(risky)
    for case in range(10):
        assert [loop(1000 * case + k) for k in (0, 1)] == [risky(1000 * case + k) for k in (0, 1)]
        with pytest.raises((ArithmeticError, IndexError, UnboundLocalError)):
            loop(1000 * case + 99)


@pytest.mark.parametrize("draw", [lambda n: random.random() < 1e-9, lambda n: np.random.random() < 1e-9])  # noqa: NPY002
def test_a_compiled_rule_cannot_draw_numbers_that_the_seed_does_not_reach(draw):
    with pytest.raises(des.InputError, match="which the seed does not reach"):
        compiled(des.rule(draw))(1)


@pytest.fixture
def cached(tmp_path, monkeypatch):
    """Gives the same loop as a new process would meet it, with its cache under tmp_path."""
    monkeypatch.setattr("numba.config.CACHE_DIR", "")
    return loop_from(tmp_path, "def loop(x):\n    return 3 * x")


def loop_from(folder, source):
    (folder / "loop.py").write_text(source)
    spec = importlib.util.spec_from_file_location("json", folder / "loop.py")  # Numba imports the name to load it
    spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
    return lambda sources="": compile_loop(module.loop, sources)


@pytest.mark.parametrize("ending", ["nbi", "nbc"])
@pytest.mark.parametrize("tear", [lambda b: b[: len(b) // 2], lambda b: b"", lambda b: b[:200] + bytes(99) + b[299:]])
def test_a_damaged_cache_is_made_again(cached, tmp_path, caplog, ending, tear):
    cached()(1)
    (file,) = tmp_path.rglob(f"*.{ending}")
    file.write_bytes(tear(file.read_bytes()))
    assert cached()(2) == cached()(2) == 6
    assert caplog.text.count("Compiling") == 2


@pytest.mark.parametrize("accident", [OSError("No space left on device"), KeyboardInterrupt()])
def test_a_failed_write_after_an_upgrade_never_leaves_the_old_code(cached, tmp_path, monkeypatch, accident):
    def fail(*_):
        raise accident

    assert cached()(1) == 3
    upgraded = loop_from(tmp_path, "def loop(x):\n    return 50 * x")
    with monkeypatch.context() as patch, suppress(KeyboardInterrupt):
        patch.setattr("numba.core.caching.IndexDataCacheFile._save_data", fail)
        upgraded()(1)
    assert upgraded()(1) == 50


def test_a_loop_is_compiled_again_when_other_sources_change(cached, caplog):
    compilations = []
    for sources in "old", "old", "new", "new", "old":
        assert cached(sources)(1) == 3
        compilations.append(caplog.text.count("Compiling"))
    assert compilations == [1, 1, 2, 2, 3]


def test_with_nowhere_to_cache_it_still_compiles(cached, tmp_path, monkeypatch, caplog):
    (tmp_path / "__pycache__").mkdir(exist_ok=True)
    loop = cached()
    (tmp_path / "__pycache__").rename(tmp_path / "gone")
    (tmp_path / "__pycache__").touch()  # a file in the way stops even an administrator
    assert loop(2) == 6
    for name in "HOME", "XDG_CACHE_HOME":
        monkeypatch.setenv(name, str(tmp_path / "__pycache__"))
    assert cached()(2) == 6 and "NUMBA_CACHE_DIR" in caplog.text


def test_compiling_is_announced_within_a_stage_that_must_finish(monkeypatch):
    heard = []
    loop = compile_loop(lambda number: number + 1, sources=None)
    with watching() as stages:
        monkeypatch.setattr("des.core.loops.log.warning", lambda _: heard.append([x.must_finish for x in stages]))
        assert (loop(1), loop(2)) == (2, 3)
    assert heard == [[True]] and not stages
