"""Lessons for a browser with no server: one as a page, or all as a folder or a zip."""

from bnapp.features.lessons.static.folder import course_zip, write_course
from bnapp.features.lessons.static.page import export_lesson, lesson_page

__all__ = ["course_zip", "export_lesson", "lesson_page", "write_course"]
