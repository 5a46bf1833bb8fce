"""The street-sets promotion: what does it cost, and when does the grand prize fall?"""

import des


def main(runs: int = 5_000) -> None:
    game = des.load("street-sets")
    result = des.run(game, runs=runs, seed=1)
    print(f"{runs:,} runs, seed {result.seed}")
    figures = result.summary().loc[["cost", "grand_prize_won", "later_finishers"], ["mean", "low", "high"]]
    print(figures.assign(exact=des.exact(game).summary()["mean"]).round(3).to_string(), end="\n\n")
    print(result.table("days").filter(regex="day|grand").round(3).to_string(index=False))
    print(des.plots.save(des.plots.overview(result), "out/street-sets.png"))


if __name__ == "__main__":
    main()
