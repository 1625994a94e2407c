"""The canvas as a still picture in SVG, for wherever no script runs."""

from bnapp.drawing.still.picture import still_svg

__all__ = ["still_svg"]
