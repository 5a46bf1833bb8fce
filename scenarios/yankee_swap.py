"""In a Yankee swap seat 1 opens with nothing to trade for. Does a closing turn make up for it?"""

import des


def main(runs: int = 20_000) -> None:
    game = des.load("yankee-swap")
    games = {"no closing turn": game.vary({"rules.ending": "none"}), "closing turn": game}
    changes = des.compare(games, runs=runs, seed=1, table="seats").query("metric == 'utility'")
    print(f"What the closing turn adds to each seat's utility: {runs:,} games, seed 1")
    print(changes[["seat", "baseline_mean", "mean", "difference", "low", "high"]].round(3).to_string(index=False))
    for name, version in games.items():
        print(f"\n{name}")
        print(des.fairness.between_seats(des.run(version, runs=runs, seed=1).rows("seats")).round(3))


if __name__ == "__main__":
    main()
