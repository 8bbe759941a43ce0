"""The list or table that a user submits. None of it outlives the request."""

import re
from typing import Annotated, NamedTuple

from fastapi import Depends, Form, Request, UploadFile

from mirprior.base.errors import ParameterError
from mirprior.base.limits import MAX_NAME_LENGTH
from mirprior.tables.io.files import Upload

MAX_UPLOAD_BYTES = 10_000_000
_PASTED_LIST_NAME = "your list"


class Submission(NamedTuple):
    text: str = ""
    file: Upload | None = None
    is_exact: bool = False
    """Whether `text` is only names separated by commas or newlines, as in a link, so that no layout is inferred."""

    @property
    def source(self) -> Upload | list[str]:
        """The file if there is one, or else the text."""
        if self.file:
            return self.file
        if not self.text.strip():
            raise ParameterError("There is nothing to read. Paste some miRNAs, or choose a file.")
        if self.is_exact:
            return [name for part in re.split(r"[,\n]", self.text) if (name := part.strip())]
        return Upload(_PASTED_LIST_NAME, self.text.encode(errors="replace"))


async def read_form(
    request: Request,
    names: Annotated[str, Form(description="A pasted list or table, if there is no file.")] = "",
    file: UploadFile | None = None,
    exact: Annotated[bool, Form(description="Treat each line of `names` as one name.")] = False,
) -> Submission:
    upload = Upload(file.filename[:MAX_NAME_LENGTH], await file.read()) if file and file.filename else None
    request.state.submission = Submission(names, upload, exact)  # To refill the form after an error.
    request.state.fields = await request.form()
    return request.state.submission


async def read_url(request: Request, names: str = "") -> Submission:
    request.state.submission = Submission(names.replace(",", "\n"), is_exact=True)
    request.state.fields = request.query_params
    return request.state.submission


FormSubmissionDep = Annotated[Submission, Depends(read_form)]
UrlSubmissionDep = Annotated[Submission, Depends(read_url)]
