"""The same players and the same pieces, earned early, evenly or late."""

import des


def main(runs: int = 3_000) -> None:
    game = des.load("street-sets")
    picture = des.plots.figure()
    ax = picture.add_subplot()
    print(f"Chance of a winner by day 5, from {runs:,} runs of seed 1")
    for pacing in "early", "spread", "late":
        result = des.run(game.vary({"players.pacing": pacing}), runs=runs, seed=1)
        day = result.table("days").set_index("day").loc[5]
        print(f"{pacing:7} {day.grand_prize_won:.1%} ({day.grand_prize_won_low:.1%} to {day.grand_prize_won_high:.1%})")
        des.plots.chance_by_day(result, ax, label=f"{pacing} pacing")
    print(des.plots.save(picture, "out/pacings.png"))


if __name__ == "__main__":
    main()
