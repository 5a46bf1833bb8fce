"""Keeping the games that were changed in the forms, which would otherwise end with the app."""

import tempfile
from collections.abc import Iterable, Iterator
from datetime import datetime
from pathlib import Path

import platformdirs

from des.app.composing import Composer
from des.app.draft import Draft
from des.core.errors import InputError
from des.core.writing import write_atomically


def keep_changed(drafts: Iterable[Draft], unchanged: Iterable[Draft]) -> Iterator[str]:
    """Write each different game as a file in the user's data folder. Yields a sentence about each."""
    seen, folder = {draft.text for draft in unchanged}, None
    for draft in drafts:
        try:
            text = Composer(draft).game_file().text
        except InputError as error:
            yield f"{draft.title} could not be kept, since its form has a fault. {error}"
            continue
        if text not in seen:
            seen.add(text)
            folder = folder or _new_folder()
            write_atomically(path := folder / f"{draft.name}-{len(list(folder.iterdir())) + 1}.toml", text)
            yield f"Kept {draft.title} as {path}"


def _new_folder() -> Path:
    """One that only this user can read."""
    (home := platformdirs.user_data_path("prizefall") / "unsaved").mkdir(parents=True, exist_ok=True)
    return Path(tempfile.mkdtemp(prefix=f"{datetime.now():%Y-%m-%d-%H%M}-", dir=home))
