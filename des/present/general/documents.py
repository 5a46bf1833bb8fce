"""Which general document each kind of answer gets."""

from dataclasses import replace

import pandas as pd

from des.core.errors import InputError
from des.core.model import Exact, Replay
from des.experiments.best import Best
from des.experiments.result import Result
from des.experiments.study import Study
from des.present.blocks import Document
from des.present.general.replays import replay_document
from des.present.general.results import about_result, exact_document, result_document
from des.present.general.studies import best_document, study_document


def document_of(answer: object, own: object = None) -> Document:
    """A model's `own` document may lay out the figures as it likes, but it cannot drop their warnings or their seed."""
    if own is None:
        return _general(answer)
    shown = _general(own)
    warnings = list(dict.fromkeys([*shown.warnings, *getattr(answer, "warnings", ())]))
    basis = shown.basis or (about_result(answer, []).basis if isinstance(answer, Result) else "")
    return replace(shown, warnings=warnings, basis=basis)


def _general(answer: object) -> Document:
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
