"""Which general document each kind of answer gets."""

import pandas as pd

from des.core.errors import InputError
from des.core.model import Exact, Replay
from des.experiments.best import Best
from des.experiments.result import Result
from des.experiments.study import Study
from des.present.blocks import Document
from des.present.general.replays import replay_document
from des.present.general.results import exact_document, result_document
from des.present.general.studies import best_document, study_document


def document_of(answer: object) -> Document:
    match answer:
        case Document():
            return answer
        case Result():
            return result_document(answer)
        case Exact():
            return exact_document(answer)
        case Replay():
            return replay_document(answer)
        case Best():
            return best_document(answer)
        case Study():
            return study_document(answer.as_asked())
        case pd.DataFrame():
            return study_document(answer)
    raise InputError(
        f"a {type(answer).__name__} cannot be shown. Give a des.Document, or what one of Prizefall's tools returned."
    )
