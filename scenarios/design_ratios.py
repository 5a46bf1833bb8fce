"""Let the solver fit the street-sets game to a smaller budget and a later win."""

import des


def main(runs: int = 5_000) -> None:
    game = des.load("street-sets")
    found = des.design(
        game, budget=255_000, win_chance=(0.96, 0.98), not_before=6, early_risk=0.22, alternatives=0, runs=runs, seed=1
    )
    print(found.table().round(3).to_string(index=False))
    print(f"\nPrint order: {found.best.game.print_order}" if found.best else f"\nIn conflict: {found.conflict}")


if __name__ == "__main__":
    main()
