"""Which wrong guess about the players would cost the street-sets sponsor most?"""

import des


def main(runs: int = 1_000) -> None:
    stress = des.stress(des.load("street-sets"), runs=runs, seed=1)
    print(f"{stress.runs:,} runs of each case, seed {stress.seed}")
    print(stress.cases.filter(regex="case|cost_change").round().to_string(index=False))
    if stress.margin is not None:
        print(f"A print margin of {stress.margin:.1%} holds stock-out under {stress.risk:.0%} in every case.")
    picture = des.plots.figure()
    des.plots.stress_ranking(stress, picture.add_subplot())
    print(des.plots.save(picture, "out/stress.png"))


if __name__ == "__main__":
    main()
