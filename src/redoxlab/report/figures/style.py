"""Sets the colours, fonts and text of every figure."""

import textwrap
from collections.abc import Iterable
from contextlib import AbstractContextManager
from typing import Any

import matplotlib.style
from matplotlib import font_manager

# Okabe-Ito colours suit colour-blind readers, and the markers a print in grey.
BLUE, ORANGE, GREEN, GREY = "#0072B2", "#D55E00", "#009E73", "#767676"
SERIES = list(zip([BLUE, ORANGE, GREEN, "#CC79A7", "#000000", "#E69F00"], "os^Dvp", strict=True))
DOTS_PER_INCH = 300
MANY_DOTS = 1500  # beyond these, an SVG holds them as an image
_CJK_FONTS = (
    *("Noto Sans CJK SC", "Microsoft YaHei", "SimHei", "Malgun Gothic"),
    *("PingFang SC", "Hiragino Sans GB", "Heiti TC", "Arial Unicode MS", "WenQuanYi Zen Hei"),
)
_INSTALLED = set(font_manager.fontManager.get_font_names())
FONTS = ("DejaVu Sans", *(font for font in _CJK_FONTS if font in _INSTALLED))
_STYLE: dict[Any, Any] = {
    "text.parse_math": False,  # a header may hold "$"
    "font.family": [*FONTS, "sans-serif"],
    "font.sans-serif": ["DejaVu Sans", "Arial"],
    "svg.fonttype": "none",  # so that an author can edit the text
    "svg.hashsalt": "redoxlab",  # else each saving makes other ids
    "font.size": 9,
    "axes.titlesize": 9.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "figure.constrained_layout.use": True,
    "savefig.dpi": DOTS_PER_INCH,
}


def styled() -> AbstractContextManager[None]:
    """Applies our style on top of Matplotlib's defaults, not of the user's matplotlibrc."""
    return matplotlib.style.context(["default", _STYLE])


def wrapped(text: object, width: int = 34, lines: int = 3) -> str:
    text = " ".join(str(text).split())
    if len(text) > width * lines:
        # Long names tend to differ at their ends, where the unit or the abbreviation is.
        half = width * lines // 2 - 1
        text = f"{text[:half]}…{text[-half:]}"
    return textwrap.fill(text, width)


def without_a_font(texts: Iterable[str]) -> list[str]:
    """Returns the texts with a character that would be drawn as a box."""
    unusual = [text for text in dict.fromkeys(texts) if not text.isascii()]
    files = [font_manager.findfont(name, fallback_to_default=False) for name in FONTS if unusual]
    known = {code for file in files for code in font_manager.get_font(file).get_charmap()}
    return [text for text in unusual if any(ord(c) not in known and not c.isspace() for c in text)]
