"""The prizes that a run's logged draws and moments should win, by plain counting and with none of the engines' code."""

from collections import Counter, defaultdict
from math import inf

WINS = "prize", "prize unclaimed"


def by_segment(figure, segment):
    return figure.get(segment) if isinstance(figure, dict) else figure


class Referee:
    """For a game in which every hand is a buyer, no hand is shared, and the segments turn out as forecast.

    It takes from the log only what is left to chance: the pieces, the moments, which tickets are opened, which wins are
    claimed, and which entries are picked.
    """

    def __init__(self, game, events):
        self.game, self.hands, self.rows = game, defaultdict(Counter), list(events.itertuples())
        self.counted, self.wins, self.had_a_set, self.moments = Counter(), Counter(), set(), []
        self.board = Counter(game.grand_prize.needs or list(game.pieces)) if game.grand_prize else None
        self.segments = [segment.name for segment in game.players.segments or () for _ in range(segment.count)]
        self.claims = (row.event == "prize" for row in self.rows if row.event in WINS)
        self.finishers, self.last_visit, self.drums, self.ticket = {}, {}, defaultdict(Counter), None
        self.due, self.entries, self.free_tickets, self.drawings = [], [], Counter(), []
        """Each win as (time, player, prize, amount), and each entry as (player, prize)."""
        for place, row in enumerate(self.rows):
            self.follow(place, row)
        self.enter_ticket()

    def follow(self, place, row):
        prize = next((prize for prize in self.game.prizes if prize.name == row.prize), None)
        if row.event == "moment":
            (first, last), (opens, closes) = self.game.moment_days(prize), prize.moments.hours or (0, 24)
            assert first - 1 <= row.time <= last and opens - 1e-6 <= row.time % 1 * 24 <= closes + 1e-6
            self.moments.append((row.time, prize))
        elif row.event == "visit":
            self.last_visit[row.player] = row.day
        elif row.event == "drawing held":
            self.enter_ticket()
            self.hold_drawing(place, row, prize)
        elif row.event == "draw":
            is_large = self.game.tickets.pieces > 1
            if not is_large or self.rows[place - 1].event == "ticket":
                self.enter_ticket()
                if self.rows[place - 1 - is_large].event != "unopened":
                    self.ticket = row.player, len(self.due), []
                    self.try_moment(row.player, row.time)
            if self.ticket:
                self.ticket[2].append(row.piece)
                following = next((later for later in self.rows[place + 1 :] if later.event in ("draw", "passed")), row)
                self.receive(self.keeper(row, following), row.piece, row.time)

    def segment(self, player):
        return self.segments[player] if self.segments else None

    def keeper(self, draw, following):
        if following.event != "passed":
            return draw.player
        piece = draw.piece
        assert self.hands[following.player][piece] < self.board[piece] <= self.hands[draw.player][piece]
        return following.player

    def may_win(self, player, prize, time):
        for cap in self.game.caps:
            days = {"day": 1, "week": 7}.get(cap.per, inf)
            wins = [won for won in self.due if won[1] == player and won[2] in cap.prizes]
            if prize.name in cap.prizes and sum(won[0] // days == time // days for won in wins) >= cap.per_player:
                return False
        is_under_cap = self.wins[player, prize.name] < (prize.per_player or inf)
        return is_under_cap and by_segment(prize.value, self.segment(player)) is not None

    def in_stock(self, prize):
        return prize.limit is None or self.wins[prize.name] < prize.limit

    def pay(self, player, prize, time):
        """Returns whether it is won, and whether it is claimed."""
        if not (self.in_stock(prize) and self.may_win(player, prize, time)):
            return False, False
        self.wins.update([prize.name, (player, prize.name)])
        claimed, cost = next(self.claims), prize.value if prize.cost is None else prize.cost
        self.due.append((time, player, prize.name, claimed * by_segment(cost, self.segment(player))))
        self.free_tickets[player] += claimed * (prize.gives_tickets or 0)
        return True, claimed

    def try_moment(self, player, time):
        for came, prize in self.moments:
            if time <= came + (prize.moments.window or inf) / 86_400 and self.pay(player, prize, time)[0]:
                self.moments.remove((came, prize))
                return

    def enter_ticket(self):
        if not self.ticket:
            return
        (player, wins_before, pieces), self.ticket = self.ticket, None
        for prize in self.game.prizes:
            if (drawing := prize.drawing) and by_segment(prize.value, self.segment(player)) is not None:
                drum, lost = self.drums[prize.name], len(self.due) == wins_before
                kinds = {"tickets": 1, "losing-tickets": lost, "players": not drum[player]}
                count = kinds.get(drawing.entries, sum(piece in tuple(drawing.entries) for piece in pieces))
                count *= (drawing.weights or {}).get(self.segment(player), 1)
                drum[player] += count
                self.entries += [(player, prize.name)] * count

    def hold_drawing(self, place, held, prize):
        drawing, drum = prize.drawing, self.drums[prize.name]
        assert held.time == held.day - 2**-43
        self.drawings.append((held.day, prize.name))
        picked = (row.player for row in self.rows[place:] if row.event in WINS)
        for _ in range(drawing.winners):
            here = [player for player in +drum if not drawing.present or self.last_visit[player] == held.day]
            eligible = [player for player in here if self.may_win(player, prize, held.time)]
            if eligible and self.in_stock(prize):
                winner = next(picked)
                assert winner in eligible
                drum[winner] -= 1
                self.pay(winner, prize, held.time)
        if not drawing.carry_over:
            drum.clear()

    def can_buy(self, hand, needs, terms):
        missing = needs - hand
        return terms and missing.total() <= terms.up_to and set(missing) <= set(terms.of or needs)

    def finish_the_board(self, player, time):
        grand = self.game.grand_prize
        name, cost, value = "Grand prize", grand.cost, grand.value
        if sum(self.finishers.values()) >= grand.limit:
            name, cost, value = "Later finishers", grand.later_cost, grand.later_value
        self.finishers[player] = claimed = next(self.claims)
        self.due.append((time, player, name, claimed * (value if cost is None else cost)))

    def receive(self, player, piece, time):
        hand, grand = self.hands[player], self.game.grand_prize
        hand[piece] += 1
        may_finish = grand and player not in self.finishers
        if may_finish and (hand >= self.board or self.can_buy(hand, self.board, grand.buy_missing)):
            self.finish_the_board(player, time)
        for prize in sorted(self.game.prizes, key=lambda prize: prize.surrender):
            for needs in [prize.needs] if prize.needs else [(kind,) * prize.copies for kind in prize.of or ()]:
                way = player, prize.name, needs
                if len(needs) == 1:
                    self.counted[way] = min(self.counted[way], hand[needs[0]] - (needs[0] == piece and hand[piece] > 0))
                buys = way not in self.had_a_set and self.can_buy(hand, Counter(needs), prize.buy_missing)
                if buys or hand >= Counter(needs * (self.counted[way] + 1)):
                    self.had_a_set.add(way)
                    if self.pay(player, prize, time)[1] and prize.surrender:
                        hand.subtract(Counter(needs) & hand)
                    else:
                        self.counted[way] += 1
