"""The bulk engine: heavy players and the holders of rare pieces are played one by one, and everyone else is counted."""

from des.games.promotion.engines.bulk.limits import plays_everyone as plays_everyone
from des.games.promotion.engines.bulk.limits import refusal as refusal
from des.games.promotion.engines.bulk.notes import caveats as caveats
from des.games.promotion.engines.bulk.notes import means_only as means_only
from des.games.promotion.engines.bulk.run import EDITION as EDITION
from des.games.promotion.engines.bulk.run import simulator as simulator
from des.games.promotion.engines.bulk.speed import chunk_runs as chunk_runs
from des.games.promotion.engines.bulk.speed import is_worth_taking as is_worth_taking
from des.games.promotion.engines.bulk.timeline import RareReplay as RareReplay
from des.games.promotion.engines.bulk.timeline import replay as replay
