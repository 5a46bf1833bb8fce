"""What looking ahead gains against rational guests, and how long that takes: python -m benchmarks.equilibrium"""

import time

import des

RULES = {"usual rules": {}, "not straight back": {"resteal": "not-straight-back"}, "closing swap": {"ending": "swap"}}


def main() -> bool:
    """Prints each party's gain, and says whether every one is an equilibrium. Compiling is left out."""
    des.equilibrium(des.WhiteElephant(players=2), 100, 1)
    verdicts = []
    for name, rules in RULES.items():
        for players in range(3, 9):
            began = time.process_time()
            found = des.equilibrium(des.WhiteElephant(players=players, rules=rules), seed=1)
            gain, looking = found.gain, found.table("seats")["look_ahead_gain"]
            print(
                f"{name}, {players} players: {gain['mean']:.4f} ({gain['low']:.4f} to {gain['high']:.4f}) at most; "
                f"looking ahead gains the average seat {looking.mean():.4f}; {time.process_time() - began:.0f} s",
                flush=True,
            )
            verdicts.append(found.is_equilibrium)
    return all(verdicts)


if __name__ == "__main__":
    raise SystemExit(not main())
