"""What an early win costs: the visits of players who stay away once the grand prize is gone."""

import des

WEEK = [0.15, 0.15, 0.15, 0.2, 0.35, 0.5, 0.4]  # from Monday
SEGMENTS = [
    {"name": "Regulars", "count": 200, "visit_chance": 0.6, "pieces_per_visit": 2, "quit_chance": 0.2},
    {"name": "Weekenders", "count": 1500, "visit_chance": WEEK, "quit_chance": 0.5},
    {"name": "Late joiners", "count": 800, "visit_chance": [0] * 7 + WEEK, "quit_chance": 0.8},
]


def main(runs: int = 3_000) -> None:
    game = des.load("street-sets", {"days": 14, "players.segments": SEGMENTS})
    result = des.run(game, runs=runs, seed=1)
    print(f"Visits lost, by the day of the win: {runs:,} runs, seed {result.seed}")
    for day, lost in result.runs.groupby("grand_prize_day")["visits_lost"]:
        if len(lost) > 1:
            mean, low, high = des.mean_interval(lost)
            print(f"day {day:2.0f}: {mean:5,.0f} ({low:,.0f} to {high:,.0f}) in {len(lost):,} runs")


if __name__ == "__main__":
    main()
