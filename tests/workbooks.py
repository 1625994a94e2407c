"""Workbooks that no spreadsheet program would write."""

import io
import zipfile

import pandas as pd


def changed_workbook(old, new):
    """A sheet that ends at B3, with one piece of its XML replaced."""
    plain, changed = io.BytesIO(), io.BytesIO()
    pd.DataFrame({"a": [1, 2], "b": [3, 4]}).to_excel(plain, index=False)
    with zipfile.ZipFile(plain) as source, zipfile.ZipFile(changed, "w") as target:
        for part in source.namelist():
            target.writestr(part, source.read(part).replace(old, new))
    return changed.getvalue()
