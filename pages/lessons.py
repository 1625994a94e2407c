"""A course that runs on the real engine."""

from bnapp import session
from bnapp.lessons import gestures
from bnapp.views import lessons

course = gestures.course()
lessons.follow_address(course)
if course.name:
    lessons.step(session.workspace(), course)
else:
    lessons.index(course)
