"""The app. Its live pages can also be written from a program, with no server."""

lazy from bnapp.export.model import viewer_model
lazy from bnapp.export.page import live_page, write_live_page

__all__ = ["live_page", "viewer_model", "write_live_page"]
