"""The table of which tool handles which of a party's mechanics. A tool refuses every pair that is not in it.

The SimPy engine and the compiled one play by the same rules, so both handle every mechanic.
"""

from des.core.declarations import Mechanic

EXACT = "the exact engine"
EQUILIBRIUM = "equilibrium"
ADVICE = "the advice"
TOOLS = (EXACT, EQUILIBRIUM, ADVICE)

BASICS = Mechanic("guests, gifts and a clock", {EXACT, EQUILIBRIUM, ADVICE})
CARD = Mechanic("a rules card", {EXACT, EQUILIBRIUM, ADVICE})
DRAWN_ORDER = Mechanic("a drawn order", {EXACT, EQUILIBRIUM, ADVICE})
HOUSEHOLDS = Mechanic("households", {EXACT, EQUILIBRIUM, ADVICE})
# The advice tries common ways to steal and to end, and keeps the party's other rules.
HOUSE_RULES = Mechanic("house rules", {EXACT, EQUILIBRIUM, ADVICE})
# With random tastes, or strategies that are not simple, the exact engine gives fewer figures, and says why.
TASTES = Mechanic("tastes", {EXACT, EQUILIBRIUM, ADVICE})
# An equilibrium sets the party's own strategies aside.
STRATEGIES = Mechanic("strategies", {EXACT, EQUILIBRIUM, ADVICE})
OWN_HOUSE_RULE = Mechanic(
    "a house rule of your own",
    {EQUILIBRIUM, ADVICE},
    {EXACT: "the rule may tell apart positions that it counts as one; use des run"},
)
PEEKING = Mechanic(
    "peeking", {EXACT, ADVICE}, {EQUILIBRIUM: "rational guests take no account of what is in the wrapped gifts"}
)
