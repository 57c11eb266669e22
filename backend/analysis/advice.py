"""Why a field is unsuitable, and what to do, in the reader's language."""

from django.conf import settings
from django.utils.translation import get_language, gettext, gettext_lazy

# A message that quotes measurements is in no catalogue, so its code speaks for it.
_BY_CODE = {
    "size": gettext_lazy("The image is too small or too large to judge."),
    "scale": gettext_lazy("The magnification does not suit the model. Check the objective."),
    "frame_size": gettext_lazy("The frames are not of the size that the model needs."),
    "light": gettext_lazy("The frames or their light are not those that the model needs."),
}


def translated(code: str, english: str) -> str:
    text = gettext(english)
    if text == english and code in _BY_CODE and get_language() != settings.LANGUAGE_CODE:
        return f"{_BY_CODE[code]} ({english})"
    return text
