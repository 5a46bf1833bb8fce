"""Three weeks and a board of 26 letters: does the grand prize last until day 19?"""

import des


def main(runs: int = 2_000) -> None:
    game = des.load("alphabet")
    result = des.run(game, runs=runs, seed=1)
    days = result.table("days").filter(regex="day|grand")
    print(f"{runs:,} runs, seed {result.seed}")
    print(days.assign(exact=des.exact(game).table("days")["grand_prize_won"]).tail(8).round(3).to_string(index=False))
    picture = des.plots.figure()
    des.plots.chance_by_day(result, picture.add_subplot())
    print(des.plots.save(picture, "out/alphabet.png"))


if __name__ == "__main__":
    main()
